// Steps through the listed games. It knows no rules: replays.py gives it what each move changed.
"use strict";
(() => {
  const byId = (id) => document.getElementById(id);
  const list = byId("games");
  if (!list) return;

  const HIDDEN = -1, FLAG = 9;
  const choices = [...list.querySelectorAll("button")];
  const board = byId("board"), slider = byId("slider"), viewport = byId("viewport");
  let chosen = 0, at = 0, game, cells;

  function choose(index) {
    if (!choices[index]) return;
    choices[chosen].removeAttribute("aria-current");
    chosen = index;
    const choice = choices[chosen];
    choice.setAttribute("aria-current", "true");
    byId("caption").replaceChildren(...choice.cloneNode(true).childNodes);
    game = JSON.parse(choice.nextElementSibling.textContent);

    const [top, left, rows, cols] = game.window;
    cells = Array.from({ length: rows * cols }, (_, place) => {
      const cell = document.createElement("span");
      cell.title = `[${top + Math.floor(place / cols)}, ${left + (place % cols)}]`;
      return cell;
    });
    board.style.setProperty("--cols", cols);
    board.replaceChildren(...cells);
    byId("cut").textContent = cells.length === game.size[0] * game.size[1] ? "" :
      `Rows ${top}–${top + rows - 1} and columns ${left}–${left + cols - 1} of a ${game.size.join("×")} board. ` +
      "Moves that change nothing here are skipped.";
    slider.max = game.steps.length - 1;
    show(Infinity); // how it ended is the first question
  }

  function show(step) {
    const last = game.steps.length - 1;
    at = Math.max(0, Math.min(last, step));
    const [number, move] = game.steps[at];
    const [top, left, , cols] = game.window;
    const y = Math.floor((move >> 1) / game.size[1]), x = (move >> 1) % game.size[1];
    const inside = move >= 0 && x >= left && x < left + cols;
    draw(inside ? (y - top) * cols + x - left : -1, at === last);

    const action = move < 0 ? "nothing is open" :
      `${!number ? "the start opens" : move & 1 ? "flag" : "open"} [${y}, ${x}]`;
    const status = `Move ${number} of ${game.steps[last][0]}: ${action}`;
    byId("status").textContent = status;
    slider.value = at;
    slider.setAttribute("aria-valuetext", status);
    // Not `disabled`, which would drop the focus and the keys with it.
    for (const id of ["first", "back"]) byId(id).setAttribute("aria-disabled", at === 0);
    for (const id of ["next", "last"]) byId(id).setAttribute("aria-disabled", at === last);
  }

  function draw(current, ended) {
    const shown = new Int8Array(cells.length).fill(HIDDEN);
    for (const step of game.steps.slice(0, at + 1)) {
      for (const change of step.slice(2)) shown[change >> 4] = change & 15;
    }
    const mines = new Set(ended ? game.mines : []);
    cells.forEach((cell, place) => {
      const value = shown[place];
      let text = "", kind = "hidden";
      if (ended && game.hit && place === current) [text, kind] = ["✕", "hit"];
      else if (value === FLAG) [text, kind] = ["⚑", ended && !mines.has(place) ? "flag wrong" : "flag"];
      else if (mines.has(place)) [text, kind] = ["●", "mine"];
      else if (value !== HIDDEN) [text, kind] = [value || "", `open n${value}`];
      if (place === current) kind += " current";
      if (cell.className !== kind) [cell.textContent, cell.className] = [text, kind];
    });
    if (cells[current]) keepInView(cells[current]);
  }

  // scrollIntoView would move the page too.
  function keepInView(cell) {
    const inner = cell.getBoundingClientRect(), outer = viewport.getBoundingClientRect();
    if (inner.left < outer.left || inner.right > outer.right) {
      viewport.scrollLeft += inner.left - outer.left - outer.width / 2;
    }
    if (inner.top < outer.top || inner.bottom > outer.bottom) {
      viewport.scrollTop += inner.top - outer.top - outer.height / 2;
    }
  }

  function chooseNeighbour(offset) {
    choose(chosen + offset);
    choices[chosen].focus();
  }

  const keys = {
    Home: () => show(0),
    ArrowLeft: () => show(at - 1),
    ArrowRight: () => show(at + 1),
    End: () => show(Infinity),
    ArrowUp: () => chooseNeighbour(-1),
    ArrowDown: () => chooseNeighbour(1),
  };
  Object.entries({ first: keys.Home, back: keys.ArrowLeft, next: keys.ArrowRight, last: keys.End })
    .forEach(([id, action]) => byId(id).addEventListener("click", action));
  slider.addEventListener("input", () => show(Number(slider.value)));
  choices.forEach((choice, index) => {
    choice.disabled = false;
    choice.addEventListener("click", () => {
      choose(index);
      choice.focus(); // Safari does not on a click
    });
  });
  document.addEventListener("keydown", (event) => {
    // Elsewhere on the page, the keys that scroll it are left alone.
    const ours = list.parentNode.contains(event.target) ||
      (event.target === document.body && ["ArrowLeft", "ArrowRight"].includes(event.key));
    if (!ours || !keys[event.key] || event.altKey || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    keys[event.key]();
  });

  byId("player").hidden = false;
  list.parentNode.classList.add("live");
  choose(0);
})();
