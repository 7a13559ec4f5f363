"""This benchmark sets `champion:effort=high` against the best published win rates, and against commit 85c74a8.

It takes about an hour and a half on two cores.
"""

import json
import sys
from collections.abc import Iterator
from pathlib import Path

from champion import Trial, play
from harness import Figure, minesweep, processor_seconds, release

HIGH = "champion:effort=high"
# Each trial has the best published rate, in per cent. The numbers of games were fixed before the seed was played.
RECORDS = {
    Trial(8, 8, 10, "safe", 1_000_000): 81.771,
    Trial(9, 9, 10, "safe", 2_000_000): 91.695,
    Trial(16, 16, 40, "safe", 400_000): 78.230,
    Trial(16, 30, 99, "safe", 400_000): 41.13,
    Trial(8, 8, 10, "opening", 1_000_000): 90.345,
    Trial(9, 9, 10, "opening", 2_000_000): 97.167,
    Trial(16, 16, 40, "opening", 1_200_000): 89.076,
    Trial(16, 30, 99, "opening", 400_000): 54.3,
}
COMPARED = Trial(16, 30, 99, "safe", 150_000)
TIMED = Trial(16, 30, 99, "opening", 5000)
MOST_MILLISECONDS = 15


def measure(folder: Path) -> Iterator[Figure]:
    for trial in RECORDS:
        yield against_the_record(trial, folder)
    yield processor_time(folder)
    yield against_the_release(folder)


def against_the_record(trial: Trial, folder: Path) -> Figure:
    measured, score = play(HIGH, trial, folder)
    low, _ = score["adjusted_win_rate_ci"]
    return Figure(str(trial), measured, f"above {RECORDS[trial]:g}%", 100 * low > RECORDS[trial])


def processor_time(folder: Path) -> Figure:
    seconds = processor_seconds(sys.executable, "run", HIGH, *TIMED.options(folder), folder=folder)
    milliseconds = 1000 * seconds / TIMED.games
    met = milliseconds <= MOST_MILLISECONDS
    return Figure(f"processor time, {TIMED}", f"{milliseconds:.1f} ms a game", f"at most {MOST_MILLISECONDS}", met)


def against_the_release(folder: Path) -> Figure:
    """Compare the high effort of the two versions on the same expert layouts."""
    old = release(folder, "85c74a8", "SECOND_RELEASE_PYTHON")
    for python, file in (old, "old.db"), (sys.executable, "new.db"):
        processor_seconds(python, "run", HIGH, *COMPARED.options(folder), "--out", file, folder=folder)
    command = "compare", "old.db", "new.db", "--adjust-luck", "--format", "json"
    result = json.loads(minesweep(*command, folder=folder).report)
    low, high = (100 * end for end in result["difference_ci"])
    measured = f"{100 * result['difference']:+.2f} points ({low:+.2f} to {high:+.2f})"
    return Figure(f"the gain over commit 85c74a8, {COMPARED}", measured, "above 0", low > 0)
