"""What the rehearsal costs controllers that carry nothing over, beside commit 85c74a8, which had none."""

import subprocess
import sys
import time
from collections.abc import Iterator
from pathlib import Path
from statistics import median, quantiles

from harness import Figure, release

ROUNDS = 9
UNSEEDED = """
import random
CHANCE = random.Random()
class Bot:
    def reveal(self, mines):
        hidden = [cell.idx for row in mines for cell in row if not cell.is_revealed]
        return False, *divmod(CHANCE.choice(hidden), mines.cols)
"""
# Each case has a label, a controller, a suite, a number of games, and the highest ratio that is allowed.
CASES = (
    ("`exact`, 10,000 beginner games", "exact", "beginner", 10_000, 1.05),
    ("`single_point`, 10,000 beginner games", "single_point", "beginner", 10_000, 1.05),
    ("an unseeded bot that clicks at random, 10,000 beginner games", "unseeded", "beginner", 10_000, 1.05),
    ("`exact`, one game", "exact", "standard", 1, 1.0),
    ("`exact`, the 200 games of `standard`", "exact", "standard", 200, None),
)


def seconds(python: str, options: list[str], folder: Path) -> float:
    began = time.perf_counter()
    subprocess.run([python, "-m", "minesweep_cli", "run", *options], cwd=folder, check=True, capture_output=True)
    return time.perf_counter() - began


def measure(folder: Path) -> Iterator[Figure]:
    old = release(folder, "85c74a8", "SECOND_RELEASE_PYTHON")
    (folder / "unseeded").mkdir()
    (folder / "unseeded/minesweeper_controller.py").write_text(UNSEEDED)
    for label, controller, suite, games, most in CASES:
        options = [controller, "--layouts", suite, "--games", str(games)]
        pairs = [(seconds(sys.executable, options, folder), seconds(old, options, folder)) for _ in range(ROUNDS)]
        low, ratio, high = quantiles(ours / theirs for ours, theirs in pairs)
        measured = f"{ratio:.0%} ({low:.0%} to {high:.0%}) of {median(theirs for _, theirs in pairs):.2f} s"
        yield Figure(label, measured, f"at most {most:.0%}", ratio <= most) if most else Figure(label, measured)
