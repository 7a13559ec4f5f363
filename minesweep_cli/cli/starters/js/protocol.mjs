// This file speaks minesweep's line protocol for the bot in bot.mjs. You need not edit it.
import { createInterface } from "node:readline";
import { Bot } from "./bot.mjs";

export const HIDDEN = -1, FLAGGED = -2;

// A cell is the number y * cols + x, counted from 0 at the top left.
class Board {
  constructor(rows, cols, mineCount) {
    Object.assign(this, { rows, cols, mineCount });
    this.cells = Array(rows * cols).fill(HIDDEN); // Each is the count of an open cell, or HIDDEN or FLAGGED.
    this.firstClick = ""; // This becomes "safe", "opening" or "any", or "none" if cells are open from the start.
  }

  // Return the neighbours of a cell that are not open.
  hiddenAround(cell) {
    const row = Math.floor(cell / this.cols), col = cell % this.cols, hidden = [];
    for (let y = Math.max(row - 1, 0); y <= Math.min(row + 1, this.rows - 1); y++) {
      for (let x = Math.max(col - 1, 0); x <= Math.min(col + 1, this.cols - 1); x++) {
        const near = y * this.cols + x;
        if (near !== cell && this.cells[near] < 0) hidden.push(near);
      }
    }
    return hidden;
  }
}

// `Math.random` takes no seed, so this returns a linear congruential generator of numbers from 0 up to 1.
function seeded(state) {
  return () => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return state / 2 ** 32;
  };
}

// What the bot prints goes to standard error, so that it cannot be taken for an answer.
const send = process.stdout.write.bind(process.stdout);
process.stdout.write = process.stderr.write.bind(process.stderr);
const answer = (line) => send(line + "\n");

process.on("uncaughtException", (error) => {
  console.error(error?.stack ?? "");
  answer(`crash ${error}`);
});

function spelled({ useFlag, cell }) {
  return `${useFlag ? "flag" : "open"} ${Math.floor(cell / board.cols)} ${cell % board.cols}`;
}

let board, bot;
createInterface({ input: process.stdin }).on("line", (line) => {
  const [word, ...rest] = line.split(" ");
  const numbers = rest.map(Number);
  if (word === "minesweep") answer("ready");
  if (word === "game") {
    const [rows, cols, mineCount, seed] = numbers;
    board = new Board(rows, cols, mineCount);
    bot = new Bot(seeded(seed));
    answer("ready");
  }
  if (word === "first_click") board.firstClick = rest[0];
  if (word === "cell") board.cells[numbers[0] * board.cols + numbers[1]] = numbers[2];
  if (word === "flagged") board.cells[numbers[0] * board.cols + numbers[1]] = FLAGGED;
  if (word === "go") {
    const moves = bot.reveal(board);
    if (!Array.isArray(moves)) throw new TypeError("reveal must return an array of { useFlag, cell }");
    answer(moves.map(spelled).join(" ") || "resign");
  }
});
