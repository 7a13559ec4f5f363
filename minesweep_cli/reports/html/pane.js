// This script shows one game with its buttons, in a "pane". A comparison has two panes side by side.

const TEXT_SIDE = 40; // The text version of a board shows at most this many rows and columns.
const PANNED = 60; // Shift with an arrow key pans by this many pixels.
const BUTTON_ZOOM = 1.6;
// Each arrow key pans down and across by these multiples of PANNED.
const DIRECTIONS = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1] };
// Each of these keys does what the button with this class does.
const BUTTON_OF_KEY = {
  ArrowLeft: "back",
  ArrowRight: "next",
  Home: "first",
  End: "last",
  d: "deciding",
  D: "deciding",
  g: "guess",
  G: "guess",
  "+": "closer",
  "=": "closer",
  "-": "farther",
  0: "whole",
};

// Return a function that gives each hidden cell's chance of a mine, by the note on the coming move, if there is one.
function risksIn(note) {
  if (!note) return () => undefined;
  const risks = new Map();
  for (const [percent, cells] of Object.entries(note.risks)) {
    for (const cell of fromDeltas(cells)) risks.set(cell, Number(percent));
  }
  return (cell) => risks.get(cell) ?? note.elsewhere;
}

// Return up to TEXT_SIDE consecutive numbers below `size`, with `middle` as near to their middle as can be.
function numbersAround(middle, size) {
  const length = Math.min(size, TEXT_SIDE);
  const first = clamp(middle - TEXT_SIDE / 2, 0, size - length);
  return Array.from({ length }, (_, index) => first + index);
}

class Pane {
  // `data` comes from `commented` in commentary.py. In a comparison, `otherParting` says what the other controller did
  // where the two games part. The pane calls `onStep` whenever it shows another step.
  constructor(parent, board, data, otherParting, onStep) {
    this.data = data;
    this.otherParting = otherParting;
    this.onStep = onStep;
    this.game = new Game(board, data.moves);
    this.step = 0;
    this.lastStep = this.game.moves.length;
    // A note is keyed by the number of its move, and is shown at the step just before.
    this.stepsBeforeGuesses = Object.keys(data.notes).map((moveNumber) => Number(moveNumber) - 1);
    this.root = document.getElementById("pane").content.firstElementChild.cloneNode(true);
    parent.append(this.root);
    this.picture = new Picture(this.root.querySelector("canvas"), this.game);
    this.describeTheGame();
    this.connectTheButtons();
  }

  part(className) {
    return this.root.querySelector(`.${className}`);
  }

  describeTheGame() {
    const { data } = this;
    this.root.setAttribute("aria-label", data.title);
    for (const name of ["title", "ending", "reason", "command"]) this.part(name).textContent = data[name];
    this.part("rerun").hidden = !data.command;
    this.part("deciding").hidden = !data.deciding;
    this.part("guess").hidden = this.stepsBeforeGuesses.length === 0;
    this.part("slider").max = this.lastStep;
  }

  connectTheButtons() {
    this.actions = {
      first: () => this.goTo(0),
      back: () => this.goTo(this.step - 1),
      next: () => this.goTo(this.step + 1),
      last: () => this.goTo(this.lastStep),
      guess: () => this.goToTheNextGuess(),
      deciding: () => this.goToTheDecidingMove(),
      closer: () => this.picture.zoomBy(BUTTON_ZOOM),
      farther: () => this.picture.zoomBy(1 / BUTTON_ZOOM),
      whole: () => this.picture.zoomBy(0),
    };
    for (const [name, action] of Object.entries(this.actions)) this.part(name).addEventListener("click", action);
    this.part("slider").addEventListener("input", (event) => this.goTo(Number(event.target.value)));
  }

  // Act on a key press, and tell whether the key has a meaning here.
  press({ key, shiftKey }) {
    if (shiftKey && key in DIRECTIONS) {
      const [down, across] = DIRECTIONS[key];
      this.picture.pan(down * PANNED, across * PANNED);
      return true;
    }
    if (!(key in BUTTON_OF_KEY)) return false;
    this.actions[BUTTON_OF_KEY[key]]();
    return true;
  }

  // A game of a comparison opens where it parts from the other game. Any other game opens at its end.
  get openingStep() {
    return this.data.parting ? this.data.parting.step : this.lastStep;
  }

  get isAtTheParting() {
    return this.step === this.data.parting?.step;
  }

  get noteOnTheComingMove() {
    return this.data.notes[this.step + 1];
  }

  // After the last guess, this goes back to the first.
  goToTheNextGuess() {
    const steps = this.stepsBeforeGuesses;
    if (steps.length === 0) return;
    this.goTo(steps.find((step) => step > this.step) ?? steps[0]);
    this.picture.lookAtTheMove(ROOMY);
  }

  goToTheDecidingMove() {
    if (!this.data.deciding) return;
    this.goTo(this.data.deciding - 1);
    this.picture.lookAtTheMove(ROOMY);
  }

  // Go to a step that a link asks for, or at which the game opens. Zoom in if there is a choice to see there.
  openAt(step) {
    this.goTo(step);
    if (this.isAtTheParting) this.picture.lookAtTheMove(LEGIBLE);
    else if (this.noteOnTheComingMove) this.picture.lookAtTheMove(ROOMY);
  }

  // Show the game after this number of moves.
  goTo(step) {
    this.step = clamp(step, 0, this.lastStep);
    const scene = this.scene();
    this.picture.show(scene);
    const { rows, cols } = this.game;
    const progress = this.progressInWords();
    const sentences = [progress];
    if (this.isAtTheParting) sentences.push(this.partingInWords());
    if (this.noteOnTheComingMove) sentences.push(this.noteOnTheComingMove.text);
    this.part("status").textContent = sentences.join(" ");
    this.part("slider").value = this.step;
    this.part("slider").setAttribute("aria-valuetext", progress);
    this.picture.canvas.setAttribute("aria-label", `A board of ${rows} rows and ${cols} columns. ${progress}`);
    this.part("text").textContent = this.boardAsText(scene.move ?? 0);
    this.onStep();
  }

  // Return what the picture should show at the current step. picture.js describes the fields.
  scene() {
    const { data, step } = this;
    // At the end of a lost game, the marks of the deciding move are shown again.
    const note = step === this.lastStep ? data.notes[data.deciding] : this.noteOnTheComingMove;
    return {
      step,
      move: this.markedMove(),
      better: note?.better ?? null,
      other: this.isAtTheParting ? this.otherParting.cell : null,
      clues: note?.clues ?? [],
      riskOf: risksIn(this.noteOnTheComingMove),
    };
  }

  // Return the cell of the coming move if the page comments on it, and otherwise the cell of the last move.
  markedMove() {
    const { game, step } = this;
    const isComingMoveShown = step < this.lastStep && (this.isAtTheParting || this.noteOnTheComingMove);
    if (isComingMoveShown) return game.moves[step].cell;
    if (step > 0) return game.moves[step - 1].cell;
    return game.start ?? null;
  }

  progressInWords() {
    const counted = `Move ${this.step} of ${this.lastStep}`;
    if (this.step === 0) return `${counted}: the start.`;
    const move = this.game.moves[this.step - 1];
    return `${counted}: ${move.isFlag ? "flag" : "open"} ${this.game.nameOf(move.cell)}.`;
  }

  partingInWords() {
    const mark = this.otherParting.cell === null ? "" : " ◇";
    return `The games part here: ${this.data.parting.text}, and ${this.otherParting.text}${mark}.`;
  }

  // Return the board as lines of text. Of a large board, only the part around the given cell is returned.
  boardAsText(cell) {
    const { game } = this;
    const [middleY, middleX] = game.place(cell);
    const ys = numbersAround(middleY, game.rows);
    const xs = numbersAround(middleX, game.cols);
    const lines = [];
    if (ys.length < game.rows || xs.length < game.cols) lines.push(`From (${ys[0]}, ${xs[0]}):`);
    for (const y of ys) lines.push(xs.map((x) => game.sign(y, x, this.step)).join(""));
    return lines.join("\n");
  }
}
