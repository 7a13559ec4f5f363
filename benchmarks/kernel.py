"""This benchmark compares the solver with version 0.1.0 and with ms-toollib, in processor time on one core."""

import json
import os
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from harness import Figure, one_core, release


class Level(NamedTuple):
    board: tuple[int, int, int]  # These are the rows, the columns and the mines.
    games: int


LEVELS = {
    "beginner": Level((9, 9, 10), 3000),
    "intermediate": Level((16, 16, 40), 1000),
    "expert": Level((16, 30, 99), 250),
}
# This script prints the processor seconds that one kind of work takes. It runs under both versions of minesweep, so it
# uses only what both have.
PROBE = """
import json, sys, time
from types import SimpleNamespace as Cell
from minesweep_cli.layouts.generate import Generator
from minesweep_cli.solver import Solver
work = sys.argv[1]
rows, cols, mines, times = map(int, sys.argv[2:])
clock = time.process_time
spent = 0.0

class Board(list):
    changed = ()

def play(index, stuck):
    # Play one game as the champion does, and return the solver's seconds. Each position that needs a guess is appended
    # to `stuck` in ms-toollib's form, in which 10 is a hidden cell.
    hidden = set(Generator(rows, cols, mines, 7).layout(index).mines_after(0))
    board = Board([Cell(idx=y * cols + x, mine_count_hint=None) for x in range(cols)] for y in range(rows))
    solver = Solver(rows, cols, mines)
    cells = [(0, 0)]
    safe_left = rows * cols - mines
    spent = 0.0
    while not any(y * cols + x in hidden for y, x in cells):
        board.changed = []
        cells = list(cells)
        for y, x in cells:  # A flood makes the list grow during the loop.
            if board[y][x].mine_count_hint is None:
                around = [(v, u) for v in range(max(0, y - 1), min(rows, y + 2))
                          for u in range(max(0, x - 1), min(cols, x + 2))]
                board[y][x].mine_count_hint = count = sum(v * cols + u in hidden for v, u in around)
                board.changed.append((y, x))
                if not count:
                    cells += around
        safe_left -= len(board.changed)
        if not safe_left:
            break
        began = clock()
        solver.update(board)
        safe = solver.some_safe_cells()
        cells = safe or [solver.best_guess()]
        spent += clock() - began
        if not safe:
            stuck.append([[10 if c.mine_count_hint is None else c.mine_count_hint for c in row] for row in board])
    return spent

stuck = []
if work.startswith(("thinking", "odds")):
    spent = sum(play(index, stuck) for index in range(times))
if work.endswith("toollib"):
    import ms_toollib
texts = [["".join("012345678??"[cell] for cell in row) for row in board] for board in stuck]
calls = {
    "boards": lambda: [Generator(rows, cols, mines, 1, no_guess=True).layout(index) for index in range(times)],
    "boards-toollib": lambda: [ms_toollib.laymine_solvable(rows, cols, mines, rows // 2, cols // 2)
                               for _ in range(times)],
    "odds": lambda: [Solver.from_rows(text, mines).probabilities() for text in texts],
    "odds-toollib": lambda: [ms_toollib.cal_probability_onboard(board, mines) for board in stuck],
}
if work in calls:
    began = clock()
    calls[work]()
    spent = clock() - began
print(json.dumps(spent))
"""


def measure(folder: Path) -> Iterator[Figure]:
    old, new = release(folder), sys.executable

    def probe(python: str, work: str, level: str, times: int, **env: str) -> float:
        """Return the processor seconds that this Python takes for one kind of work in PROBE."""
        command = [python, "-c", PROBE, work, *map(str, LEVELS[level].board), str(times)]
        return float(json.loads(subprocess.check_output(command, cwd=folder, env=os.environ | env)))

    def ratio(what: str, theirs: float, ours: float, target: float) -> Figure:
        return Figure(
            what, f"{theirs / ours:.3g}× ({ours:.2f} s against {theirs:.2f} s)", f"{target}×", theirs / ours >= target
        )

    with one_core():
        for level, (_, games) in LEVELS.items():
            thinking = [probe(python, "thinking", level, games) for python in (old, new)]
            yield ratio(f"the champion's thinking, {games:,} {level} games", *thinking, 12)
        uncompiled = probe(new, "thinking", level, games, MINESWEEP_SOLVER="python")
        yield ratio("its thinking on expert without the kernel", thinking[0], uncompiled, 0.5)
        expert = probe(new, "boards", "expert", 200)
        yield ratio("200 no-guess expert boards", probe(old, "boards", "expert", 200), expert, 5)
        yield ratio("the same, beside ms-toollib", probe(new, "boards-toollib", "expert", 200), expert, 1)
        beginner = [probe(new, work, "beginner", 5000) for work in ("boards-toollib", "boards")]
        yield ratio("5,000 no-guess beginner boards, beside ms-toollib", *beginner, 1)
        odds = [probe(new, work, "expert", 300) for work in ("odds-toollib", "odds")]
        yield ratio("probabilities at each guess of 300 expert games, beside ms-toollib", *odds, 2)
