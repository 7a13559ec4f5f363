// A Minesweeper controller. It finds the easiest safe cells; the rest is yours.
import { HIDDEN } from "./protocol.mjs";

export class Bot {
  // Each game gets a new instance. `random()` is like `Math.random()`, but seeded, so that games repeat.
  constructor(random) {
    this.random = random;
    this.knownMines = new Set();
  }

  // Return one or more moves, each as { useFlag, cell }. Returning none gives up the game.
  reveal(board) {
    const cells = [...board.cells.keys()];
    const numbered = cells.filter((cell) => board.cells[cell] > 0);
    const clues = numbered.map((cell) => [board.cells[cell], board.hiddenAround(cell)]);
    for (const [count, hidden] of clues) {
      if (count === hidden.length) hidden.forEach((near) => this.knownMines.add(near));
    }
    const safe = new Set();
    for (const [count, hidden] of clues) {
      const others = hidden.filter((near) => !this.knownMines.has(near));
      if (count === hidden.length - others.length) others.forEach((near) => safe.add(near));
    }
    if (safe.size === 0) {
      // Next: reason from two clues at once. Then guess better than at random.
      const unknown = cells.filter((cell) => board.cells[cell] === HIDDEN && !this.knownMines.has(cell));
      safe.add(unknown[Math.floor(this.random() * unknown.length)]);
    }
    return [...safe].sort((a, b) => a - b).map((cell) => ({ useFlag: false, cell }));
  }
}
