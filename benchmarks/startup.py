"""The processor time of a run of one game, which is nearly all imports, beside commit 85c74a8."""

import subprocess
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


def installed(folder: Path) -> str:
    """Return a Python with this checkout installed as a user would have it: not editable, and byte-compiled."""
    subprocess.run([sys.executable, "-m", "venv", folder / "checkout"], check=True)
    subprocess.run([folder / "checkout/bin/pip", "install", "-q", Path(__file__).resolve().parent.parent], check=True)
    return str(folder / "checkout/bin/python")


def measure(folder: Path) -> Iterator[Figure]:
    pythons = installed(folder), release(folder, "85c74a8", "SECOND_RELEASE_PYTHON")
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
