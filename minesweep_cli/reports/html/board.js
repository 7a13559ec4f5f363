// This script works out what a board shows after each move of a game.
// A cell is the number y * cols + x. A "step" is a number of moves played, so step 0 is the start of the game.

const NEVER = 2 ** 31 - 1; // This is the move number of a cell that no move touches.

// The page stores a list of numbers as the differences between them. This restores the numbers.
function fromDeltas(deltas) {
  const numbers = [];
  let sum = 0;
  for (const delta of deltas) {
    sum += delta;
    numbers.push(sum);
  }
  return numbers;
}

// A move is stored as twice its cell, plus 1 for a flag.
function unpackMove(packed) {
  return { cell: packed >> 1, isFlag: packed % 2 === 1 };
}

class Game {
  // `board` comes from `board_of` in commentary.py, and `packedMoves` are the game's moves as the page stores them.
  constructor(board, packedMoves) {
    this.rows = board.rows;
    this.cols = board.cols;
    this.start = board.given[0]; // This is undefined if no cell was open at the start.
    this.moves = fromDeltas(packedMoves).map(unpackMove);

    const size = board.rows * board.cols;
    this.isMine = new Uint8Array(size);
    this.clues = new Uint8Array(size);
    for (const mine of fromDeltas(board.mines)) {
      this.isMine[mine] = 1;
      for (const neighbour of this.neighbours(mine)) this.clues[neighbour] += 1;
    }

    // These hold the number of the move that opened or flagged each cell. A cell that was open at the start has 0.
    this.openedBy = new Int32Array(size).fill(NEVER);
    this.flaggedBy = new Int32Array(size).fill(NEVER);
    for (const cell of board.given) this.open(cell, 0);
    for (const [index, move] of this.moves.entries()) {
      if (move.isFlag) this.flaggedBy[move.cell] = index + 1;
      else this.open(move.cell, index + 1);
    }
  }

  // Return a cell's row and column.
  place(cell) {
    return [Math.floor(cell / this.cols), cell % this.cols];
  }

  // Return a cell as the page writes it, such as "(3, 4)".
  nameOf(cell) {
    const [y, x] = this.place(cell);
    return `(${y}, ${x})`;
  }

  neighbours(cell) {
    const [y, x] = this.place(cell);
    const found = [];
    for (let row = Math.max(0, y - 1); row <= Math.min(this.rows - 1, y + 1); row++) {
      for (let col = Math.max(0, x - 1); col <= Math.min(this.cols - 1, x + 1); col++) {
        if (row !== y || col !== x) found.push(row * this.cols + col);
      }
    }
    return found;
  }

  // Mark a cell as opened by the move with this number, along with all the cells that open around zeros.
  open(first, moveNumber) {
    if (this.openedBy[first] !== NEVER) return;
    this.openedBy[first] = moveNumber;
    const waiting = [first];
    while (waiting.length > 0) {
      const cell = waiting.pop();
      if (this.isMine[cell] || this.clues[cell] > 0) continue;
      for (const neighbour of this.neighbours(cell)) {
        if (this.openedBy[neighbour] !== NEVER) continue;
        this.openedBy[neighbour] = moveNumber;
        waiting.push(neighbour);
      }
    }
  }

  // Return the character that shows a cell at a step: a digit, "?" for a hidden cell, or "F" for a flag. At the last
  // step there are also "*" for a mine, "X" for the mine that was hit, and "W" for a wrong flag.
  sign(y, x, step) {
    const cell = y * this.cols + x;
    const isOver = step === this.moves.length;
    const isMine = this.isMine[cell];
    if (this.openedBy[cell] <= step) return isMine ? "X" : String(this.clues[cell]);
    if (this.flaggedBy[cell] <= step) return isOver && !isMine ? "W" : "F";
    return isOver && isMine ? "*" : "?";
  }
}
