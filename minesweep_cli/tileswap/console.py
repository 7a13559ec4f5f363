"""This module lets a person play TileSwap in a terminal, or a program play it over pipes."""

import os
import sys

from rich.console import Console
from rich.text import Text

from minesweep_cli.tileswap import hints
from minesweep_cli.tileswap.bound import lower_bound, surplus_of
from minesweep_cli.tileswap.puzzle import Board, Puzzle, PuzzleError, is_repeated, repeats, size_of
from minesweep_cli.tileswap.solver import fewest_swaps
from minesweep_cli.tileswap.starts import read_move

_STYLES = (
    *("bright_white on red", "bright_white on blue", "black on green", "black on bright_yellow"),
    *("bright_white on magenta", "black on cyan", "black on bright_white", "black on color(208)"),
    "bright_white on bright_black",
)
_HELP = "Type two adjacent tiles, as 1 1 1 2 (row, column), or hint, undo, restart, quit."


def play(start: Board) -> None:
    """Show the board and obey commands from standard input, until the puzzle is solved or the player leaves."""
    color_system = None if os.environ.get("NO_COLOR") else "auto"
    console = Console(markup=False, emoji=False, highlight=False, soft_wrap=True, color_system=color_system)  # type: ignore[arg-type]
    puzzle = Puzzle(start)
    message = ""
    while True:
        console.clear()
        console.print(f"TileSwap  Moves: {puzzle.moves}  Repeats: {repeats(puzzle.board)}\n", style="bold")
        console.print(draw(puzzle.board))
        if puzzle.is_solved:
            console.print(_congratulations(puzzle), style="bold green")
            return
        console.print(f"* marks a colour that its row or column repeats.\n{_HELP}", style="dim")
        console.print(message, style="bold")
        console.print("> ", end="")
        line = sys.stdin.readline()
        if not line or not sys.stdin.isatty():
            console.print()  # No typed Enter has ended the prompt's line.
        command = line.strip().lower()
        if not line or command in ("quit", "q", "exit"):
            console.print("Goodbye.")
            return
        try:
            message = _obey(puzzle, command)
        except PuzzleError as error:
            message = str(error)


def draw(board: Board) -> Text:
    """Return the board in colour, with row and column numbers and a `*` on each repeated tile."""
    size = size_of(board)
    text = Text("  ").append("".join(f"  {col + 1} " for col in range(size)).rstrip() + "\n", "dim")
    for row in range(size):
        text.append(f"{row + 1} ", "dim")
        for tile in range(row * size, (row + 1) * size):
            colour = board[tile]
            mark = "*" if is_repeated(board, tile) else " "
            text.append(" ")
            text.append(f" {colour}{mark}", _STYLES[colour - 1])
        text.append("\n")
    return text


def _obey(puzzle: Puzzle, command: str) -> str:
    """Carry out one typed command, and return the message to show the player, which may be empty."""
    if command in ("hint", "h"):
        swap = hints.planned_hint(puzzle.board)
        return f"Hint: {hints.describe(puzzle.board, swap)}" if swap else ""
    if command in ("undo", "u"):
        puzzle.undo()
    elif command in ("restart", "r"):
        puzzle.restart()
    elif command:
        puzzle.swap(*read_move(command))
    return ""


def _congratulations(puzzle: Puzzle) -> str:
    words = f"Solved in {puzzle.moves} {'move' if puzzle.moves == 1 else 'moves'}. Congratulations!"
    if puzzle.moves == lower_bound(surplus_of(puzzle.start)):  # No search is needed to prove this the shortest.
        return f"{words} The shortest possible is {puzzle.moves}."
    swaps = fewest_swaps(puzzle.start)
    return words if swaps is None else f"{words} The shortest possible is {len(swaps)}."
