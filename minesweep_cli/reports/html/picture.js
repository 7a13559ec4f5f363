// This script draws a board on a canvas, and lets the reader zoom and pan it with a mouse or fingers.
//
// A "scene" says what to draw. It has these fields, of which the three cells may be null:
//   step     is the number of moves played.
//   move     is the cell of the current move.
//   better   is a safe or safer cell that the controller could have opened.
//   other    is the cell that the other controller of a comparison chose.
//   clues    lists the cells whose clues point to the better cell.
//   riskOf   gives a hidden cell's chance of a mine in percent, or undefined if the scene shows no risks.

const RULER = 24; // The row and column numbers take this many pixels.
const RULER_INTERVALS = [1, 2, 5, 10, 20, 50, 100, 200, 500]; // A ruler numbers every Nth cell, for one of these N.
const NUMBER_WIDTH = 22; // A number on a ruler needs this many pixels.
const SMALLEST_MARK = 12; // A mark takes at least this many pixels, however small its cell is.
const WHEEL_ZOOM = 1.2;
// An inset is a small extra view of a marked cell that lies outside the main view. These sizes are in pixels.
const INSET_SIDE = 100;
const INSET_SCALE = 20;
const INSET_LABEL = 18;
const INSET_GAP = 6;

const SYMBOLS = { F: "⚑", W: "⚑", "*": "●", X: "✕" };
// A cell that is too small for text gets one of these colours. A clue gets the colour "clue".
const COLOURS_FROM_AFAR = { "?": "hidden", 0: "open", F: "text", W: "bad", "*": "text", X: "bad" };

// A painter draws one scene once. Its colours are named as in page.css.
class Painter {
  constructor(canvas, game, scene) {
    this.game = game;
    this.scene = scene;
    this.styles = getComputedStyle(canvas);
    this.colours = new Map();
    this.pen = canvas.getContext("2d");
    this.pen.textAlign = "center";
    this.pen.textBaseline = "middle";
  }

  colour(name) {
    if (!this.colours.has(name)) this.colours.set(name, this.styles.getPropertyValue(`--${name}`));
    return this.colours.get(name);
  }

  fill(colour, left, top, width, height) {
    this.pen.fillStyle = this.colour(colour);
    this.pen.fillRect(left, top, width, height);
  }

  write(text, colour, font, x, y) {
    this.pen.fillStyle = this.colour(colour);
    this.pen.font = `${font}px system-ui, sans-serif`;
    this.pen.fillText(text, x, y);
  }

  drawRulers(view) {
    const { scale, edges, shownCells } = view;
    const interval = RULER_INTERVALS.find((cells) => cells * scale >= NUMBER_WIDTH);
    for (let y = Math.ceil(shownCells.top / interval) * interval; y < shownCells.bottom; y += interval) {
      const down = (y + 0.5 - edges.top) * scale;
      if (down >= 0 && down <= view.height) this.write(y, "muted", 11, RULER / 2, RULER + down);
    }
    for (let x = Math.ceil(shownCells.left / interval) * interval; x < shownCells.right; x += interval) {
      const across = (x + 0.5 - edges.left) * scale;
      if (across >= 0 && across <= view.width) this.write(x, "muted", 11, RULER + across, RULER / 2);
    }
  }

  // Draw what a view shows, with its top left corner at a point of the canvas.
  drawView(view, left, top) {
    const { pen } = this;
    const { scale, edges, shownCells } = view;
    pen.save();
    pen.beginPath();
    pen.rect(left, top, view.width, view.height);
    pen.clip();
    pen.translate(left - edges.left * scale, top - edges.top * scale);
    for (let y = shownCells.top; y < shownCells.bottom; y++) {
      if (scale < LEGIBLE) {
        this.drawRowFromAfar(y, shownCells, scale);
      } else {
        for (let x = shownCells.left; x < shownCells.right; x++) this.drawCell(y, x, scale);
      }
    }
    this.drawMarks(scale);
    pen.restore();
  }

  colourFromAfar(y, x) {
    return COLOURS_FROM_AFAR[this.game.sign(y, x, this.scene.step)] ?? "clue";
  }

  // Draw cells that are too small for text as plain colours. For speed, neighbours of one colour share a rectangle.
  drawRowFromAfar(y, { left, right }, scale) {
    let start = left;
    while (start < right) {
      const colour = this.colourFromAfar(y, start);
      let end = start + 1;
      while (end < right && this.colourFromAfar(y, end) === colour) end += 1;
      this.fill(colour, start * scale, y * scale, (end - start) * scale + 0.5, scale + 0.5);
      start = end;
    }
  }

  drawCell(y, x, scale) {
    const sign = this.game.sign(y, x, this.scene.step);
    const square = [x * scale + 0.5, y * scale + 0.5, scale - 1, scale - 1];
    const middle = [(x + 0.5) * scale, (y + 0.54) * scale];
    const font = `bold ${scale * 0.62}`;
    if (sign >= "0" && sign <= "8") {
      this.fill("open", ...square);
      if (sign !== "0") this.write(sign, `count-${Math.min(Number(sign), 4)}`, font, ...middle);
    } else if (sign === "X") {
      this.fill("bad", ...square);
      this.write(SYMBOLS.X, "page", font, ...middle);
    } else if (sign === "?") {
      this.fill("hidden", ...square);
      this.drawRisk(this.scene.riskOf(y * this.game.cols + x), square, middle, scale);
    } else {
      this.fill("hidden", ...square);
      this.write(SYMBOLS[sign], "text", font, ...middle);
      if (sign === "W") this.write("╱", "bad", `bold ${scale * 0.8}`, ...middle);
    }
  }

  // Tint a hidden cell by its chance of a mine, and write that chance on it if there is room.
  drawRisk(percent, square, middle, scale) {
    if (percent === undefined) return;
    this.pen.globalAlpha = percent / 100;
    this.fill("heat", ...square);
    this.pen.globalAlpha = 1;
    if (scale < ROOMY) return;
    const text = scale >= CLOSE ? `${percent}%` : percent;
    this.write(text, "text", Math.max(10, scale * 0.34), ...middle);
  }

  drawMarks(scale) {
    const { move, better, other, clues } = this.scene;
    if (scale >= LEGIBLE) {
      for (const clue of clues) this.drawMark(clue, "ring", "good", scale);
    }
    if (move !== null) this.drawMark(move, "frame", "accent", scale);
    if (better !== null) this.drawMark(better, "dashed frame", "good", scale);
    if (other !== null) this.drawMark(other, "diamond", "other", scale);
  }

  drawMark(cell, shape, colour, scale) {
    const { pen } = this;
    const [row, col] = this.game.place(cell);
    const y = (row + 0.5) * scale;
    const x = (col + 0.5) * scale;
    const radius = Math.max(scale, SMALLEST_MARK) / 2;
    pen.beginPath();
    if (shape === "ring") {
      pen.arc(x, y, radius * 0.88, 0, 2 * Math.PI);
    } else if (shape === "diamond") {
      pen.moveTo(x, y - radius);
      pen.lineTo(x + radius, y);
      pen.lineTo(x, y + radius);
      pen.lineTo(x - radius, y);
      pen.closePath();
    } else {
      pen.rect(x - radius, y - radius, 2 * radius, 2 * radius);
    }
    pen.setLineDash(shape === "dashed frame" ? [5, 3] : []);
    pen.lineWidth = shape === "ring" ? 2 : 3;
    pen.strokeStyle = this.colour(colour);
    pen.stroke();
  }

  // Draw an inset for each of these cells. The insets lie in the half of the main view in which the move does not.
  drawInsets(cells, mainView) {
    const isMoveOnTheLeft = this.scene.move === null || this.game.place(this.scene.move)[1] < mainView.x;
    let top = RULER;
    for (const cell of cells) {
      const view = new View(this.game);
      view.setRoom(INSET_SIDE, INSET_SIDE);
      view.setScale(INSET_SCALE);
      view.centreOn([cell]);
      const left = RULER + (isMoveOnTheLeft ? mainView.width - view.width - INSET_GAP : INSET_GAP);
      // Where the board is lower than an inset, the inset's label takes the place of the column numbers.
      if (mainView.height < INSET_LABEL + view.height + INSET_GAP) top -= INSET_LABEL + 2;
      this.fill("text", left - 2, top, view.width + 4, INSET_LABEL + view.height + 2);
      this.write(this.game.nameOf(cell), "page", 12, left + view.width / 2, top + INSET_LABEL / 2);
      this.fill("page", left, top + INSET_LABEL, view.width, view.height);
      this.drawView(view, left, top + INSET_LABEL);
      top += INSET_LABEL + view.height + INSET_GAP;
    }
  }
}

class Picture {
  constructor(canvas, game) {
    this.canvas = canvas;
    this.game = game;
    this.view = new View(game);
    this.scene = null;
    this.pointers = new Map(); // This holds the latest event of each mouse button or finger that is down.
    canvas.addEventListener("pointerdown", (event) => this.onPointerDown(event));
    canvas.addEventListener("pointermove", (event) => this.onPointerMove(event));
    canvas.addEventListener("lostpointercapture", (event) => this.pointers.delete(event.pointerId));
    canvas.addEventListener("wheel", (event) => this.onWheel(event), { passive: false });
  }

  onPointerDown(event) {
    this.canvas.setPointerCapture(event.pointerId);
    this.pointers.set(event.pointerId, event);
  }

  // One pointer drags the board, and two pinch it.
  onPointerMove(event) {
    const previous = this.pointers.get(event.pointerId);
    if (!previous) return;
    const spreadBefore = this.spreadOfFingers();
    this.pointers.set(event.pointerId, event);
    if (spreadBefore > 0) this.zoomBy(this.spreadOfFingers() / spreadBefore);
    else this.pan(previous.clientY - event.clientY, previous.clientX - event.clientX);
  }

  // Return the distance between the two fingers of a pinch, or 0 if there is no pinch.
  spreadOfFingers() {
    if (this.pointers.size !== 2) return 0;
    const [first, second] = this.pointers.values();
    return Math.hypot(first.clientX - second.clientX, first.clientY - second.clientY);
  }

  onWheel(event) {
    if (!event.ctrlKey) return; // Without Ctrl, the wheel scrolls the page.
    event.preventDefault();
    this.zoomBy(event.deltaY < 0 ? WHEEL_ZOOM : 1 / WHEEL_ZOOM);
  }

  // Return the cells that the reader should see, with the most important first.
  get markedCells() {
    const { move, other, better } = this.scene;
    return [...new Set([move, other, better])].filter((cell) => cell !== null);
  }

  show(scene) {
    this.scene = scene;
    this.fitToTheWindow();
    this.view.follow(this.markedCells);
    this.draw();
  }

  // Centre the view on the marked cells, and zoom in if the scale is below `least`.
  lookAtTheMove(least) {
    this.view.lookAt(this.markedCells, least);
    this.draw();
  }

  pan(down, across) {
    this.view.pan(down, across);
    this.draw();
  }

  // Zoom, and keep the current move in view, unless the reader has panned away from it.
  zoomBy(factor) {
    const cells = this.markedCells;
    const showedTheMove = cells.length > 0 && this.view.shows(cells[0]);
    this.view.setScale(this.view.scale * factor);
    if (showedTheMove) this.view.centreOn(cells);
    this.draw();
  }

  fitToTheWindow() {
    const width = Math.max(100, this.canvas.parentElement.clientWidth - RULER);
    // The picture is no higher than it is wide, so that on a phone it fits on the screen together with its buttons.
    const height = clamp(Math.min(innerHeight * 0.7, width), 260, 640);
    this.view.setRoom(width, height);
  }

  draw() {
    this.fitToTheWindow();
    const { canvas, view } = this;
    const pixelRatio = devicePixelRatio || 1;
    canvas.width = Math.round((view.width + RULER) * pixelRatio);
    canvas.height = Math.round((view.height + RULER) * pixelRatio);
    canvas.style.width = `${view.width + RULER}px`;
    canvas.classList.toggle("zoomed", view.isZoomed);
    const { top, bottom, left, right } = view.shownCells;
    canvas.dataset.view = [top, bottom, left, right].join(" "); // The tests read this.

    const painter = new Painter(canvas, this.game, this.scene);
    painter.pen.scale(pixelRatio, pixelRatio);
    painter.drawRulers(view);
    painter.drawView(view, RULER, RULER);
    // A reader who has panned away from the move is looking at something else, which insets would only cover.
    const [first, ...others] = this.markedCells;
    if (first !== undefined && view.shows(first)) {
      painter.drawInsets(others.filter((cell) => !view.shows(cell)), view);
    }
  }
}
