// This script lets the reader choose among the page's replays. A replay is one game, or the two games of a comparison.
// The address names a replay by its "anchor", and then gives the step of each of its games, as in #layout-3/12/7.

const REPLAY_ANCHOR = /^(game|layout)-/;

function anchorOf(link) {
  return link.hash.slice(1);
}

function isFilteredOut(link) {
  return link.closest("tr").hidden;
}

class Player {
  // `boards` and `replays` come from `Sample.data` in replays.py.
  constructor({ boards, replays }) {
    this.boards = boards;
    this.replays = new Map(Object.entries(replays));
    this.root = document.getElementById("player");
    this.list = document.querySelector(".games"); // This table links to every replay.
    this.anchor = null;
    this.panes = [];
    this.isOpening = false; // The address stays as it is while a replay opens.
  }

  start() {
    this.root.hidden = false;
    if (!this.followAddress()) this.open(this.firstAnchor());
    addEventListener("hashchange", () => this.followAddress());
    document.addEventListener("click", (event) => this.onClick(event));
    document.getElementById("previous").addEventListener("click", () => this.turn(-1));
    document.getElementById("following").addEventListener("click", () => this.turn(1));
    document.getElementById("to-parting").addEventListener("click", () => this.goToTheParting());
    this.root.addEventListener("keydown", (event) => this.onKey(event));
    this.list.addEventListener("rowschange", () => this.showPlaceInList());
    addEventListener("resize", () => this.redraw());
    for (const medium of ["print", "(prefers-color-scheme: dark)"]) {
      matchMedia(medium).addEventListener("change", () => this.redraw());
    }
  }

  // Return the list's links to replays, in the order in which the list is now sorted.
  links() {
    return [...this.list.querySelectorAll("tbody a")];
  }

  firstAnchor() {
    return anchorOf(this.links()[0]);
  }

  // Of two panes, the one with the lost game gets the keyboard first.
  mainPane() {
    return this.panes.find((pane) => pane.data.deciding) ?? this.panes[0];
  }

  // Show a replay. `steps` holds the parts of an address that give each game's step, and may be empty.
  open(anchor, steps = []) {
    const games = this.replays.get(anchor);
    const parent = document.getElementById("panes");
    this.anchor = anchor;
    this.isOpening = true;
    parent.replaceChildren();
    this.panes = games.map((data) => {
      const otherParting = games.find((other) => other !== data)?.parting;
      return new Pane(parent, this.boards[data.board], data, otherParting, () => this.updateAddress());
    });
    for (const [index, pane] of this.panes.entries()) {
      const hasStep = /^\d+$/.test(steps[index] ?? "");
      pane.openAt(hasStep ? Number(steps[index]) : pane.openingStep);
    }
    this.isOpening = false;
    document.getElementById("missing").hidden = true;
    document.getElementById("to-parting").hidden = !games[0].parting;
    this.showPlaceInList();
  }

  // Mark the open replay in the list, and say which of the listed replays it is.
  showPlaceInList() {
    const links = this.links();
    for (const link of links) {
      if (anchorOf(link) === this.anchor) link.setAttribute("aria-current", "true");
      else link.removeAttribute("aria-current");
    }
    const listed = links.filter((link) => !isFilteredOut(link)).map(anchorOf);
    let text = "";
    if (listed.length === 0) text = "The filter hides every game.";
    else if (listed.includes(this.anchor)) text = `${listed.indexOf(this.anchor) + 1} of ${listed.length}`;
    document.getElementById("place").textContent = text;
  }

  // Show the next replay of the list for 1, or the previous one for -1. The last replay is followed by the first.
  turn(direction) {
    const links = this.links();
    if (direction < 0) links.reverse();
    const current = links.findIndex((link) => anchorOf(link) === this.anchor);
    const inTurn = [...links.slice(current + 1), ...links.slice(0, current + 1)];
    const next = inTurn.find((link) => !isFilteredOut(link));
    if (!next) return;
    const hadFocus = document.getElementById("panes").contains(document.activeElement);
    this.open(anchorOf(next));
    this.updateAddress();
    if (hadFocus) this.mainPane().picture.canvas.focus();
  }

  goToTheParting() {
    for (const pane of this.panes) {
      if (pane.data.parting) pane.openAt(pane.data.parting.step);
    }
  }

  updateAddress() {
    const steps = this.panes.map((pane) => pane.step);
    const address = `#${this.anchor}/${steps.join("/")}`;
    document.getElementById("link").href = address;
    if (this.isOpening) return;
    try {
      history.replaceState(null, "", address);
    } catch {
      // Safari limits how often the address may change. The link to this move is still right.
    }
  }

  // Show the replay that the address names, and tell whether the address was meant for the player.
  followAddress() {
    const [anchor, ...steps] = location.hash.slice(1).split("/");
    if (!REPLAY_ANCHOR.test(anchor)) return false;
    if (this.replays.has(anchor)) {
      this.open(anchor, steps);
      this.mainPane().picture.canvas.focus({ preventScroll: true });
    } else {
      if (this.anchor === null) this.open(this.firstAnchor());
      document.getElementById("missing").hidden = false;
    }
    this.root.scrollIntoView();
    return true;
  }

  // A link to the present address changes nothing in the address, but it should still lead to the player.
  onClick({ target }) {
    if (target.hash && target.hash === location.hash) this.followAddress();
  }

  onKey(event) {
    // In the text version of a board, the arrow keys scroll the text.
    if (event.ctrlKey || event.metaKey || event.altKey || event.target.matches(".text")) return;
    if (this.press(event)) event.preventDefault();
  }

  // Act on a key press, and tell whether the key has a meaning in the player.
  press(event) {
    if (event.key === "PageUp" || event.key === "PageDown") {
      this.turn(event.key === "PageUp" ? -1 : 1);
      return true;
    }
    if (event.key === "p" || event.key === "P") {
      this.goToTheParting();
      return true;
    }
    const focused = this.panes.find((pane) => pane.root.contains(event.target));
    return (focused ?? this.mainPane()).press(event);
  }

  redraw() {
    for (const pane of this.panes) pane.picture.draw();
  }
}

const replayData = document.getElementById("replay-data");
if (replayData) new Player(JSON.parse(replayData.textContent)).start();
