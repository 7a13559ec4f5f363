"""This benchmark compares a run of one game, which is nearly all imports, with that of commit 85c74a8."""

import sys
from collections.abc import Iterator
from pathlib import Path
from statistics import median, quantiles

from harness import Figure, one_core, processor_seconds, release

ROUNDS = 31
TARGET = 1.15
GOAL = 2
ONE_GAME = ("run", "--controller", "single_point", "--games", 1)
# Each case has a label, and its further options.
CASES = (
    ("a run of one game", ()),
    ("a run of one game on `beginner`, with `--format json`", ("--layouts", "beginner", "--format", "json")),
    ("a run of one game with `--out`", ("--out", "r.db", "--overwrite")),
)


def measure(folder: Path) -> Iterator[Figure]:
    pythons = sys.executable, release(folder, "85c74a8", "SECOND_RELEASE_PYTHON")
    for label, options in CASES:
        with one_core():
            pairs = [
                [processor_seconds(python, *ONE_GAME, *options, folder=folder) for python in pythons]
                for _ in range(ROUNDS)
            ]
        low, speed, high = quantiles(theirs / ours for ours, theirs in pairs)
        ours, theirs = map(median, zip(*pairs, strict=True))
        measured = f"{speed:.2f}× ({low:.2f} to {high:.2f}); {ours:.3f} s against {theirs:.3f} s"
        if options:
            yield Figure(label, measured)
        else:
            yield Figure(label, measured, f"{TARGET}×; the goal is {GOAL}×", speed >= TARGET)
