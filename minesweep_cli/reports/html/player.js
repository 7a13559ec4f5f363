// This script lets the reader step through the page's games. The address names a replay, and then how many moves of
// each of its games are played, as in #layout-3/12/7.

const TEXT_SIDE = 40; // The text version of a board shows at most this many rows and columns.
const PANNED = 60; // Shift with an arrow key pans by this many pixels.

// A pane shows one game with its buttons. A comparison has two panes side by side.
class Pane {
  constructor(game, parent, changed) {
    const root = document.getElementById("pane").content.firstElementChild.cloneNode(true);
    Object.assign(this, { game, root, changed, step: 0, last: game.moves.length });
    parent.append(root);
    root.setAttribute("aria-label", game.title);
    for (const name of ["title", "reason", "command"]) this.part(name).textContent = game[name];
    this.part("ending").textContent = `${game.ending}.`;
    this.part("slider").max = this.last;
    this.part("deciding").hidden = !game.deciding;
    const guesses = Object.keys(game.notes).map((move) => move - 1);
    this.part("guess").hidden = !guesses.length;
    const picture = (this.picture = new Picture(root.querySelector("canvas"), game));
    const examine = (step) => {
      this.go(step);
      picture.comeClose();
    };
    const actions = {
      first: () => this.go(0),
      back: () => this.go(this.step - 1),
      next: () => this.go(this.step + 1),
      last: () => this.go(this.last),
      guess: () => guesses.length && examine(guesses.find((step) => step > this.step) ?? guesses[0]),
      deciding: () => game.deciding && examine(game.deciding - 1),
      closer: () => picture.zoomBy(1.6),
      farther: () => picture.zoomBy(1 / 1.6),
      whole: () => picture.zoomBy(0),
    };
    for (const [name, action] of Object.entries(actions)) this.part(name).addEventListener("click", action);
    this.part("slider").addEventListener("input", (event) => this.go(Number(event.target.value)));
    this.actions = actions;
  }

  part(name) {
    return this.root.querySelector(`.${name}`);
  }

  // Act on a key press, and tell whether the key has a meaning here.
  press({ key, shiftKey }) {
    const towards = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1] }[key];
    const name = { ArrowLeft: "back", ArrowRight: "next", Home: "first", End: "last", d: "deciding", g: "guess",
      "+": "closer", "=": "closer", "-": "farther", 0: "whole" }[key.length > 1 ? key : key.toLowerCase()];
    if (shiftKey && towards) this.picture.pan(towards[0] * PANNED, towards[1] * PANNED);
    else if (name) this.actions[name]();
    return Boolean(name || (shiftKey && towards));
  }

  // Show the game after the wanted number of moves.
  go(wanted) {
    const { game } = this, step = (this.step = Math.max(0, Math.min(this.last, wanted))), isOver = step === this.last;
    const coming = game.notes[step + 1], note = isOver && game.reason ? game.notes[game.deciding] : coming;
    const risks = new Map();
    for (const [percent, cells] of Object.entries(coming?.risks ?? {}))
      for (const cell of fromSteps(cells)) risks.set(cell, Number(percent));
    const move = game.moves[coming ? step : step - 1], focus = move === undefined ? game.start : move >> 1;
    this.picture.show({ step, focus, note, riskOf: (cell) => risks.get(cell) ?? coming?.elsewhere });

    const made = game.moves[step - 1];
    const done = step ? `${made & 1 ? "flag" : "open"} (${game.place(made >> 1).join(", ")})` : "the start";
    const status = `Move ${step} of ${this.last}: ${done}.`;
    this.part("status").textContent = coming ? `${status} ${coming.text}` : status;
    this.part("slider").value = step;
    this.part("slider").setAttribute("aria-valuetext", status);
    this.picture.canvas.setAttribute("aria-label", `A board of ${game.rows} rows and ${game.cols} columns. ${status}`);
    this.part("text").textContent = this.asText(focus ?? 0);
    this.changed();
  }

  asText(focus) {
    const { game } = this, [y, x] = game.place(focus);
    const near = (at, size) => {
      const first = Math.max(0, Math.min(at - TEXT_SIDE / 2, size - TEXT_SIDE));
      return Array.from({ length: Math.min(size, TEXT_SIDE) }, (_, index) => first + index);
    };
    const ys = near(y, game.rows), xs = near(x, game.cols);
    const rows = ys.map((v) => xs.map((u) => game.sign(v * game.cols + u, this.step)).join(""));
    const isPart = ys.length < game.rows || xs.length < game.cols;
    return [...(isPart ? [`From (${ys[0]}, ${xs[0]}):`] : []), ...rows].join("\n");
  }
}

function startPlayer(player, { boards, replays }) {
  const anchors = Object.keys(replays), frame = document.getElementById("panes");
  let anchor, panes = [], isQuiet = false;

  // Of two panes, the one with the lost game gets the keyboard first.
  const main = () => panes.find((pane) => pane.game.deciding) ?? panes[0];

  function changed() {
    const address = `#${[anchor, ...panes.map((pane) => pane.step)].join("/")}`;
    document.getElementById("link").href = address;
    try {
      if (!isQuiet) history.replaceState(null, "", address);
    } catch {
      // Safari limits how often the address may change. The link to this move is still right.
    }
  }

  function show(wanted, steps = []) {
    isQuiet = true;
    anchor = wanted;
    document.getElementById("missing").hidden = true;
    frame.replaceChildren();
    panes = replays[anchor].map((data) => new Pane(new Game(boards[data.board], data), frame, changed));
    panes.forEach((pane, at) => pane.go(/^\d+$/.test(steps[at]) ? Number(steps[at]) : pane.last));
    isQuiet = false;
  }

  // Show the next replay for 1, or the previous one for -1.
  function turn(by) {
    const hadFocus = frame.contains(document.activeElement);
    show(anchors.at((anchors.indexOf(anchor) + by) % anchors.length));
    changed();
    if (hadFocus) main().picture.canvas.focus();
  }

  // Show the replay that an address names, and tell whether the address was meant for the player.
  function follow(address) {
    const [wanted, ...steps] = address.slice(1).split("/");
    if (!anchors.includes(wanted)) {
      if (!/^(game|layout)-/.test(wanted)) return false;
      if (!anchor) show(anchors[0]);
      document.getElementById("missing").hidden = false;
      player.scrollIntoView();
      return true;
    }
    show(wanted, steps);
    for (const pane of panes) if (pane.game.notes[pane.step + 1]) pane.picture.comeClose();
    player.scrollIntoView();
    main().picture.canvas.focus({ preventScroll: true });
    return true;
  }

  player.hidden = false;
  if (!follow(location.hash)) show(anchors[0]);
  addEventListener("hashchange", () => follow(location.hash));
  document.addEventListener("click", ({ target }) => target.hash && target.hash === location.hash && follow(target.hash));
  document.getElementById("previous").addEventListener("click", () => turn(-1));
  document.getElementById("following").addEventListener("click", () => turn(1));
  player.addEventListener("keydown", (event) => {
    if (event.ctrlKey || event.metaKey || event.altKey || event.target.matches(".text")) return;
    const by = { PageUp: -1, PageDown: 1 }[event.key], own = panes.find((pane) => pane.root.contains(event.target));
    if (by) turn(by);
    if (by || (own ?? main()).press(event)) event.preventDefault();
  });
  const redraw = () => panes.forEach((pane) => pane.picture.draw());
  addEventListener("resize", redraw);
  for (const medium of ["print", "(prefers-color-scheme: dark)"]) matchMedia(medium).addEventListener("change", redraw);
}

const replayData = document.getElementById("replay-data");
if (replayData) startPlayer(document.getElementById("player"), JSON.parse(replayData.textContent));
