"""Runs the real command, and times it."""

import json
import os
import pickle
import random
import resource
import sqlite3
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import NamedTuple

from minesweep_cli.game.packing import opening, unpack_move
from minesweep_cli.game.rules import Game
from minesweep_cli.layouts.generate import Generator
from minesweep_cli.referee.match import bot_seed

# Its first random number tells it which game this is.
ORACLE = """
import pickle
import random
with open("answers.pickle", "rb") as file:
    ANSWERS = pickle.load(file)

class Oracle:
    def __init__(self):
        self.moves = iter(pickle.loads(ANSWERS[random.random()]))
    def reveal(self, mines):
        return next(self.moves)
"""


class Figure(NamedTuple):
    what: str
    measured: str
    target: str = ""
    met: bool = True


class Timing(NamedTuple):
    seconds: float
    peak_mib: float  # of the largest process
    report: str


def minesweep(*args: object, folder: Path, status: int = 0) -> Timing:
    """From the command's start to its exit."""
    command = [sys.executable, "-m", "minesweep_cli", *map(str, args)]
    with open(folder / "report.txt", "w+", encoding="utf-8") as report:
        began = time.perf_counter()
        process = subprocess.Popen(command, cwd=folder, stdout=report)
        _, ending, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - began
        process.returncode = os.waitstatus_to_exitcode(ending)
        if process.returncode != status:
            raise subprocess.CalledProcessError(process.returncode, command)
        report.seek(0)
        return Timing(seconds, usage.ru_maxrss / 1024, report.read())


def children_seconds() -> float:
    """Return the processor time of all the processes that this one has waited for, and of their own children."""
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])


def processor_seconds(python: str, *args: object, folder: Path) -> float:
    """Of the command and all its children."""
    before = children_seconds()
    command = [python, "-m", "minesweep_cli", *map(str, args)]
    subprocess.run(command, cwd=folder, check=True, capture_output=True)
    return children_seconds() - before


def release(folder: Path, commit: str = "250f15e", variable: str = "RELEASE_PYTHON") -> str:
    """Return a Python with that commit installed; the default commit is version 0.1.0.

    The environment variable may name such a Python. Otherwise one is made from git's history.
    """
    if python := os.environ.get(variable):
        return python
    subprocess.run([sys.executable, "-m", "venv", folder / "release"], check=True)
    source = f"git+{Path(__file__).resolve().parent.parent.as_uri()}@{commit}"
    subprocess.run([folder / "release/bin/pip", "install", "-q", source], check=True)
    return str(folder / "release/bin/python")


@contextmanager
def one_core() -> Iterator[None]:
    """Pins this process, and all that it starts."""
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {max(cores)})
    try:
        yield
    finally:
        os.sched_setaffinity(0, cores)


def write_oracle(folder: Path, boards: Generator, games: int) -> tuple[list[str], int]:
    """A controller that knows the answers, and opens one safe cell a call. Gives its options and its moves."""
    answers, total = {}, 0
    for index in range(games):
        game = Game(boards.layout(index))
        mines = set(game.mines)
        game.play(opening(cell) for cell in range(boards.rows * boards.cols) if cell not in mines)
        key = random.Random(bot_seed(0, index, 1)).random()
        answers[key] = pickle.dumps([unpack_move(move, boards.cols) for move in game.played])
        total += len(game.played)
    name = f"oracle{boards.rows}"
    (folder / name).mkdir(exist_ok=True)
    (folder / name / "minesweeper_controller.py").write_text(ORACLE)
    (folder / name / "answers.pickle").write_bytes(pickle.dumps(answers))
    (folder / f"{name}.yaml").write_text(
        f"rows: {boards.rows}\ncols: {boards.cols}\nfirst_click: any\nlayouts:\n"
        f"  - generate: {{count: {games}, mines: {boards.mines}, seed: {boards.seed}}}\n"
    )
    return ["--controller", name, "--layouts", f"{name}.yaml", "--min-win-rate", "1"], total


def large_results_file(folder: Path) -> str:
    """200 controllers on 5,000 beginner layouts. Four play, and each one's games are copied to 49 more."""
    minesweep("new", "bot0", folder=folder)
    bots = ("bot0", "exact", "champion", "random_pick")
    minesweep("tournament", *bots, "--layouts", "beginner", "--games", 5000, "--out", "large.db", folder=folder)
    with closing(sqlite3.connect(folder / "large.db")) as db, db:
        setup = json.loads(db.execute("SELECT setup FROM run").fetchone()[0])
        columns = ", ".join(row[1] for row in db.execute("PRAGMA table_info(games)").fetchall()[1:])
        for number in range(4, 200):
            setup["controllers"].append(
                setup["controllers"][0] | {"name": f"copy{number}", "locations": [f"/{number}"]}
            )
            db.execute(f"INSERT INTO games SELECT ?, {columns} FROM games WHERE controller = ?", (number, number % 4))
        db.execute("UPDATE run SET setup = ?", (json.dumps(setup),))
    return "large.db"
