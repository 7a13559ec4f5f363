"""What it costs to add one controller to a large results file."""

from collections.abc import Iterator
from pathlib import Path

from harness import Figure, large_results_file, minesweep


def measure(folder: Path) -> Iterator[Figure]:
    file = large_results_file(folder)
    alone = minesweep("run", "single_point", "--layouts", file, folder=folder)
    report = minesweep("report", file, folder=folder)
    update = minesweep("tournament", "single_point", "--out", file, "--update", folder=folder)
    yield Figure(
        "adding a controller to 200 with a million games",
        f"{update.seconds:.1f} s, {update.peak_mib:.0f} MiB",
        f"its own games and a `report`: {alone.seconds:.1f} s + {report.seconds:.1f} s, {report.peak_mib:.0f} MiB",
        update.seconds <= alone.seconds + report.seconds,
    )
