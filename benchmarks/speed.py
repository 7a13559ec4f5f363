"""This benchmark compares whole sandboxed runs with those of commit 85c74a8, in processor time on one core."""

import os
import subprocess
import sys
import time
from collections.abc import Iterator
from pathlib import Path
from statistics import median
from typing import NamedTuple

from harness import Figure, children_seconds, one_core, processor_seconds, release, write_oracle

from minesweep_cli.layouts.generate import Generator


class Level(NamedTuple):
    games: int
    goal: float  # A run that is this many times as fast passes MineSweeperProb, which has no referee or sandbox.


LEVELS = {"beginner": Level(30_000, 5), "intermediate": Level(10_000, 3), "expert": Level(3000, 1.6)}
LEAST_GAIN = 1.6
MOST_ROUND_TRIPS = 1.5
ROUNDS = 5  # The two versions take turns, because a shared machine's speed drifts.
_TRIPS = 200_000
_ECHO = "import os\nwhile data := os.read(0, 64): os.write(1, data)"


def measure(folder: Path) -> Iterator[Figure]:
    old = release(folder, "85c74a8", "SECOND_RELEASE_PYTHON")
    with one_core():
        for level in LEVELS:
            yield _whole_run(level, old, folder)
        measured, trips = _isolated_move(Generator(9, 9, 10, seed=1, first_click="any"), 20_000, old, folder)
        yield Figure("an isolated move on 9×9/10", measured, f"at most {MOST_ROUND_TRIPS}", trips <= MOST_ROUND_TRIPS)
        measured, _ = _isolated_move(Generator(16, 30, 99, seed=1, first_click="any"), 2000, old, folder)
        yield Figure("an isolated move on 16×30/99", measured)


def _whole_run(level: str, old: str, folder: Path) -> Figure:
    games, goal = LEVELS[level]
    command = ("run", "champion", "--layouts", level, "--games", games, "--isolation", "sandbox")
    pairs = [
        [processor_seconds(each, *command, folder=folder) for each in (old, sys.executable)] for _ in range(ROUNDS)
    ]
    gain = median(theirs / ours for theirs, ours in pairs)
    theirs, ours = map(median, zip(*pairs, strict=True))
    measured = f"{gain:.2f}× ({ours:.2f} s against {theirs:.2f} s)"
    return Figure(f"`champion`, {games:,} {level} games", measured, f"{LEAST_GAIN}×, goal {goal}×", gain >= LEAST_GAIN)


def _isolated_move(boards: Generator, games: int, old: str, folder: Path) -> tuple[str, float]:
    """Divide a whole run of a controller that knows the answers by its moves, which it makes one at a time.

    Return that time as text for both versions, and as this version's number of bare round trips.
    """
    oracle, moves = write_oracle(folder, boards, games)
    command = ("run", *oracle, "--isolation", "sandbox", "--out", "r.db", "--overwrite")

    def move_seconds(python: str) -> float:
        return processor_seconds(python, *command, folder=folder) / moves

    rounds = [(move_seconds(old), _bare_round_trip(), move_seconds(sys.executable)) for _ in range(ROUNDS)]
    their_trips = median(theirs / trip for theirs, trip, _ in rounds)
    our_trips = median(ours / trip for _, trip, ours in rounds)
    trip_seconds = median(trip for _, trip, _ in rounds)
    return (
        f"{our_trips:.2f} round trips of {trip_seconds * 1e6:.1f} µs, against {their_trips:.2f}; "
        f"{moves / games:.0f} moves a game"
    ), our_trips


def _bare_round_trip() -> float:
    """Return the processor seconds in which two Python processes pass 16 bytes to and fro, and do nothing else."""
    began = time.process_time() + children_seconds()
    with subprocess.Popen([sys.executable, "-c", _ECHO], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as echo:
        assert echo.stdin and echo.stdout
        there, back, message = echo.stdin.fileno(), echo.stdout.fileno(), bytes(16)
        for _ in range(_TRIPS):
            os.write(there, message)
            os.read(back, 64)
    return (time.process_time() + children_seconds() - began) / _TRIPS
