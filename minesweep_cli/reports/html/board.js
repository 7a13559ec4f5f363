// This script works out what is open on a board after each move, and draws a picture that can be zoomed and panned.
// A cell is the number y * cols + x. A move is twice its cell, plus 1 for a flag. A "step" is a number of moves played.

// NEVER is the move number of a cell that no move touches. MINE is added to the count of a cell that holds a mine.
const NEVER = 2 ** 31 - 1, MINE = 16;
// These are sizes of a cell, in pixels. Counts are drawn from LEGIBLE up, and percentages from ROOMY up. A close look
// at a move zooms to CLOSE, and no zoom goes beyond CLOSEST.
const LEGIBLE = 9, ROOMY = 19, CLOSE = 30, CLOSEST = 64;
const RULER = 24; // The row and column numbers take this many pixels.

// The page stores a list of numbers as the differences between them. This restores the numbers.
const fromSteps = (steps, sum = 0) => steps.map((step) => (sum += step));

class Game {
  constructor(board, data) {
    Object.assign(this, data, { rows: board.rows, cols: board.cols, moves: fromSteps(data.moves) });
    const size = board.rows * board.cols;
    this.counts = new Uint8Array(size);
    // These hold the number of the move that opened or flagged each cell. A cell that was open at the start has 0.
    this.openedBy = new Int32Array(size).fill(NEVER);
    this.flaggedBy = new Int32Array(size).fill(NEVER);
    for (const mine of fromSteps(board.mines)) {
      this.counts[mine] += MINE;
      this.around(mine, (near) => this.counts[near]++);
    }
    for (const cell of board.given) this.flood(cell, 0);
    this.moves.forEach((move, at) => (move & 1 ? (this.flaggedBy[move >> 1] = at + 1) : this.flood(move >> 1, at + 1)));
    this.start = board.given[0];
  }

  place(cell) {
    return [Math.floor(cell / this.cols), cell % this.cols];
  }

  around(cell, visit) {
    const [y, x] = this.place(cell);
    for (let v = Math.max(0, y - 1); v <= Math.min(this.rows - 1, y + 1); v++)
      for (let u = Math.max(0, x - 1); u <= Math.min(this.cols - 1, x + 1); u++)
        if (v !== y || u !== x) visit(v * this.cols + u);
  }

  // Mark a cell as opened by the given move, along with all the cells that open around zeros.
  flood(first, move) {
    const cells = [], open = (cell) => this.openedBy[cell] === NEVER && ((this.openedBy[cell] = move), cells.push(cell));
    open(first);
    for (const cell of cells) if (!this.counts[cell]) this.around(cell, open);
  }

  // Return the character that shows a cell at a step: a digit, "?" for a hidden cell, or "F" for a flag. At the last
  // step there are also "*" for a mine, "X" for the mine that was hit, and "W" for a wrong flag.
  sign(cell, step) {
    const isOver = step === this.moves.length, isMine = this.counts[cell] >= MINE;
    if (this.openedBy[cell] <= step) return isMine ? "X" : String(this.counts[cell]);
    if (this.flaggedBy[cell] <= step) return isOver && !isMine ? "W" : "F";
    return isOver && isMine ? "*" : "?";
  }
}

class Picture {
  constructor(canvas, game) {
    Object.assign(this, { canvas, game, scale: 0, isZoomed: false, y: game.rows / 2, x: game.cols / 2, scene: null });
    const pointers = new Map(), spread = () => {
      const [a, b] = pointers.values();
      return Math.hypot(a.clientX - b.clientX, a.clientY - b.clientY);
    };
    canvas.addEventListener("pointerdown", (event) => {
      canvas.setPointerCapture(event.pointerId);
      pointers.set(event.pointerId, event);
    });
    canvas.addEventListener("pointermove", (event) => {
      const last = pointers.get(event.pointerId), apart = pointers.size === 2 && spread();
      if (!last) return;
      pointers.set(event.pointerId, event);
      if (apart) this.zoomBy(spread() / apart);
      else this.pan(last.clientY - event.clientY, last.clientX - event.clientX);
    });
    canvas.addEventListener("lostpointercapture", (event) => pointers.delete(event.pointerId));
    canvas.addEventListener("wheel", (event) => {
      if (!event.ctrlKey) return; // Without Ctrl, the wheel scrolls the page.
      event.preventDefault();
      this.zoomBy(event.deltaY < 0 ? 1.2 : 1 / 1.2);
    }, { passive: false });
  }

  // Fit the view to the window, and keep it on the board. `scale` is the size of a cell in pixels, and is never below
  // the size at which the whole board fits. `y` and `x` are the middle of the view, in cells.
  measure() {
    const { rows, cols } = this.game, room = Math.max(100, this.canvas.parentElement.clientWidth - RULER);
    const tallest = Math.max(260, Math.min(640, innerHeight * 0.7));
    const fit = Math.min(40, room / cols, tallest / rows);
    this.isZoomed &&= this.scale > fit;
    this.scale = this.isZoomed ? Math.min(this.scale, CLOSEST) : fit;
    this.width = Math.min(room, cols * this.scale);
    this.height = Math.min(tallest, rows * this.scale);
    const down = this.height / this.scale / 2, across = this.width / this.scale / 2;
    this.y = Math.max(down, Math.min(rows - down, this.y));
    this.x = Math.max(across, Math.min(cols - across, this.x));
    this.top = Math.max(0, this.y - down);
    this.left = Math.max(0, this.x - across);
  }

  pan(down, across) {
    this.y += down / this.scale;
    this.x += across / this.scale;
    this.draw();
  }

  zoomBy(factor) {
    if (!this.isZoomed) this.centre();
    this.isZoomed = true;
    this.scale *= factor;
    this.draw();
  }

  // Centre the view on the cell in focus, and zoom in if the cells are too small for percentages.
  comeClose() {
    if (this.scale < ROOMY) Object.assign(this, { isZoomed: true, scale: CLOSE });
    this.centre();
    this.draw();
  }

  centre() {
    if (this.scene.focus !== undefined) [this.y, this.x] = this.game.place(this.scene.focus).map((at) => at + 0.5);
  }

  // Draw a scene, which holds a step, the cell in focus, and perhaps a note on a move with each cell's risk.
  // The view moves to the cell in focus if that cell is near its edge or outside it.
  show(scene) {
    this.scene = scene;
    this.measure();
    const [y, x] = this.game.place(scene.focus ?? 0), isFar = (cells, pixels) => Math.abs(cells) * this.scale > pixels * 0.4;
    if (isFar(y + 0.5 - this.y, this.height) || isFar(x + 0.5 - this.x, this.width)) this.centre();
    this.draw();
  }

  draw() {
    this.measure();
    const { canvas, game, scale, top, left } = this, ratio = devicePixelRatio || 1;
    canvas.width = Math.round((this.width + RULER) * ratio);
    canvas.height = Math.round((this.height + RULER) * ratio);
    canvas.style.width = `${this.width + RULER}px`;
    canvas.classList.toggle("zoomed", this.isZoomed);
    const styles = getComputedStyle(canvas), colours = new Map();
    this.colour = (name) => colours.get(name) ?? colours.set(name, styles.getPropertyValue(`--${name}`)).get(name);
    const pen = (this.pen = canvas.getContext("2d"));
    pen.scale(ratio, ratio);
    pen.textAlign = "center";
    pen.textBaseline = "middle";
    const ys = [Math.floor(top), Math.min(game.rows, Math.ceil(top + this.height / scale))];
    const xs = [Math.floor(left), Math.min(game.cols, Math.ceil(left + this.width / scale))];
    canvas.dataset.view = [...ys, ...xs].join(" ");
    this.drawRulers(ys, xs);
    pen.translate(RULER, RULER);
    pen.beginPath();
    pen.rect(0, 0, this.width, this.height);
    pen.clip();
    pen.translate(-left * scale, -top * scale);
    if (scale < LEGIBLE) this.drawFromAfar(ys, xs);
    else for (let y = ys[0]; y < ys[1]; y++) for (let x = xs[0]; x < xs[1]; x++) this.drawCell(y, x);
    this.drawMarks();
  }

  drawRulers(ys, xs) {
    const { pen, scale } = this, every = [1, 2, 5, 10, 20, 50, 100, 200, 500].find((cells) => cells * scale >= 22);
    pen.font = "11px system-ui, sans-serif";
    pen.fillStyle = this.colour("muted");
    for (const [[first, end], from, room, isRow] of [[ys, this.top, this.height, true], [xs, this.left, this.width, false]])
      for (let at = Math.ceil(first / every) * every; at < end; at += every) {
        const along = (at + 0.5 - from) * scale;
        if (along >= 0 && along <= room) pen.fillText(at, isRow ? RULER / 2 : RULER + along, isRow ? RULER + along : RULER / 2);
      }
  }

  // Draw cells that are too small for text as plain colours. For speed, neighbours of one colour share a rectangle.
  drawFromAfar(ys, xs) {
    const { pen, scale, game } = this, grounds = { "?": "hidden", 0: "open", F: "text", W: "bad", "*": "text", X: "bad" };
    const ground = (y, x) => grounds[game.sign(y * game.cols + x, this.scene.step)] ?? "clue";
    for (let y = ys[0]; y < ys[1]; y++)
      for (let x = xs[0], end; x < xs[1]; x = end) {
        const name = ground(y, x);
        for (end = x + 1; end < xs[1] && ground(y, end) === name; ) end++;
        pen.fillStyle = this.colour(name);
        pen.fillRect(x * scale, y * scale, (end - x) * scale + 0.5, scale + 0.5);
      }
  }

  drawCell(y, x) {
    const { pen, scale, game, scene } = this, cell = y * game.cols + x, sign = game.sign(cell, scene.step);
    const risk = sign === "?" ? scene.riskOf(cell) : undefined, isOpen = sign >= "0" && sign <= "8";
    const fill = (name, alpha = 1) => {
      pen.fillStyle = this.colour(name);
      pen.globalAlpha = alpha;
      pen.fillRect(x * scale + 0.5, y * scale + 0.5, scale - 1, scale - 1);
      pen.globalAlpha = 1;
    };
    const write = (text, name, font) => {
      pen.fillStyle = this.colour(name);
      pen.font = `${font}px system-ui, sans-serif`;
      pen.fillText(text, (x + 0.5) * scale, (y + 0.54) * scale);
    };
    fill(isOpen ? "open" : sign === "X" ? "bad" : "hidden");
    if (risk !== undefined) fill("heat", risk / 100);
    if (risk !== undefined && scale >= ROOMY) write(scale >= CLOSE ? `${risk}%` : risk, "text", Math.max(10, scale * 0.34));
    if (isOpen && sign !== "0") write(sign, `count-${Math.min(sign, 4)}`, `bold ${scale * 0.62}`);
    const symbol = { F: "⚑", W: "⚑", "*": "●", X: "✕" }[sign];
    if (symbol) write(symbol, sign === "X" ? "page" : "text", `bold ${scale * 0.62}`);
    if (sign === "W") write("╱", "bad", `bold ${scale * 0.8}`);
  }

  drawMarks() {
    const { pen, scale, scene } = this, side = Math.max(scale, 12);
    const mark = (cell, name, dashes, shape) => {
      const [y, x] = this.game.place(cell).map((at) => (at + 0.5) * scale);
      pen.beginPath();
      if (shape === "ring") pen.arc(x, y, side * 0.44, 0, 2 * Math.PI);
      else pen.rect(x - side / 2, y - side / 2, side, side);
      pen.setLineDash(dashes);
      pen.lineWidth = shape === "ring" ? 2 : 3;
      pen.strokeStyle = this.colour(name);
      pen.stroke();
    };
    for (const clue of scale >= LEGIBLE ? (scene.note?.clues ?? []) : []) mark(clue, "good", [], "ring");
    if (scene.focus !== undefined) mark(scene.focus, "accent", []);
    if (Number.isInteger(scene.note?.better)) mark(scene.note.better, "good", [5, 3]);
  }
}
