// This script works out which part of a board is shown, and how large, as the reader zooms and pans.

// A "scale" is the size of a cell, in pixels.
const LEGIBLE = 9; // Clues are drawn from this scale up.
const ROOMY = 19; // Percentages are drawn from this scale up.
const CLOSE = 30; // A close look at a move zooms to this scale.
const CLOSEST = 64; // No zoom goes beyond this scale.
const LARGEST_UNZOOMED = 40; // A small board is drawn at this scale.
const SURROUNDING_CELLS = 1; // A cell counts as well in view only with this many cells around it.

function clamp(value, low, high) {
  return Math.max(low, Math.min(high, value));
}

// A view is a window onto a board. Its `width` and `height` are in pixels. Its middle, `y` and `x`, is in cells.
class View {
  constructor(game) {
    this.game = game;
    this.y = game.rows / 2;
    this.x = game.cols / 2;
    this.wantedScale = 0; // The view never uses a scale below that at which the whole board fits.
  }

  // Set the most pixels that the view may take.
  setRoom(width, height) {
    this.maxWidth = width;
    this.maxHeight = height;
    this.keepOnTheBoard();
  }

  get wholeBoardScale() {
    return Math.min(LARGEST_UNZOOMED, this.maxWidth / this.game.cols, this.maxHeight / this.game.rows);
  }

  get scale() {
    return Math.max(this.wantedScale, this.wholeBoardScale);
  }

  get isZoomed() {
    return this.wantedScale > this.wholeBoardScale;
  }

  get width() {
    return Math.min(this.maxWidth, this.game.cols * this.scale);
  }

  get height() {
    return Math.min(this.maxHeight, this.game.rows * this.scale);
  }

  // Return the edges of the view, in cells. They may lie partway through a cell.
  get edges() {
    const halfHeight = this.height / this.scale / 2;
    const halfWidth = this.width / this.scale / 2;
    const { y, x } = this;
    return { top: y - halfHeight, bottom: y + halfHeight, left: x - halfWidth, right: x + halfWidth };
  }

  // Return the first row and column that show at least in part, and the row and column after the last that do.
  get shownCells() {
    const { top, bottom, left, right } = this.edges;
    return {
      top: Math.max(0, Math.floor(top)),
      bottom: Math.min(this.game.rows, Math.ceil(bottom)),
      left: Math.max(0, Math.floor(left)),
      right: Math.min(this.game.cols, Math.ceil(right)),
    };
  }

  // Tell whether the middle of a cell is in view.
  shows(cell) {
    const [y, x] = this.game.place(cell);
    const { top, bottom, left, right } = this.edges;
    return top <= y + 0.5 && y + 0.5 <= bottom && left <= x + 0.5 && x + 0.5 <= right;
  }

  // Return the edges of the smallest rectangle that holds these cells and those around them.
  boxAround(cells) {
    const ys = cells.map((cell) => this.game.place(cell)[0]);
    const xs = cells.map((cell) => this.game.place(cell)[1]);
    return {
      top: Math.max(0, Math.min(...ys) - SURROUNDING_CELLS),
      bottom: Math.min(this.game.rows, Math.max(...ys) + 1 + SURROUNDING_CELLS),
      left: Math.max(0, Math.min(...xs) - SURROUNDING_CELLS),
      right: Math.min(this.game.cols, Math.max(...xs) + 1 + SURROUNDING_CELLS),
    };
  }

  // Return the largest scale at which all these cells fit in the view.
  scaleToFit(cells) {
    const { top, bottom, left, right } = this.boxAround(cells);
    return Math.min(this.maxHeight / (bottom - top), this.maxWidth / (right - left));
  }

  // Of some cells, return those that fit in the view together at a scale. Earlier cells are preferred to later ones.
  thoseThatFit(cells, scale) {
    const chosen = cells.slice(0, 1);
    for (const cell of cells.slice(1)) {
      if (this.scaleToFit([...chosen, cell]) >= scale) chosen.push(cell);
    }
    return chosen;
  }

  // Put the middle of the view on the first of these cells, and on as many of the others as fit.
  centreOn(cells) {
    if (cells.length === 0) return;
    const box = this.boxAround(this.thoseThatFit(cells, this.scale));
    this.y = (box.top + box.bottom) / 2;
    this.x = (box.left + box.right) / 2;
    this.keepOnTheBoard();
  }

  // Centre the view on these cells, unless those that fit are well in view already.
  follow(cells) {
    if (cells.length === 0) return;
    const box = this.boxAround(this.thoseThatFit(cells, this.scale));
    const { top, bottom, left, right } = this.edges;
    if (box.top < top || box.bottom > bottom || box.left < left || box.right > right) this.centreOn(cells);
  }

  // Centre the view on these cells. Zoom in if the scale is below `least`, and zoom out if the cells need more room.
  // A cell that would fit only at a scale too small to read is left out.
  lookAt(cells, least) {
    if (cells.length === 0) return;
    const chosen = this.thoseThatFit(cells, LEGIBLE);
    const preferred = this.scale < least ? CLOSE : this.scale;
    this.setScale(Math.min(preferred, this.scaleToFit(chosen)));
    this.centreOn(chosen);
  }

  setScale(scale) {
    this.wantedScale = scale > this.wholeBoardScale ? Math.min(scale, CLOSEST) : 0;
    this.keepOnTheBoard();
  }

  // Move the view by a number of pixels.
  pan(down, across) {
    this.y += down / this.scale;
    this.x += across / this.scale;
    this.keepOnTheBoard();
  }

  keepOnTheBoard() {
    const halfHeight = this.height / this.scale / 2;
    const halfWidth = this.width / this.scale / 2;
    this.y = clamp(this.y, halfHeight, this.game.rows - halfHeight);
    this.x = clamp(this.x, halfWidth, this.game.cols - halfWidth);
  }
}
