"""How often identical controllers are told apart by time, in real runs."""

import json
import shutil
from collections.abc import Iterator
from pathlib import Path

from harness import Figure, minesweep

from minesweep_cli import bundled

RUNS = 40


def measure(folder: Path) -> Iterator[Figure]:
    for copies in (2, 8):
        for number in range(copies):
            shutil.copytree(bundled.controllers()["exact"].parent, folder / f"{copies}/{number}")
        command = ("tournament", copies, "--games", 400 // copies, "--format", "json")
        reports = (json.loads(minesweep(*command, folder=folder).report) for _ in range(RUNS))
        leads = sum(any(row["lead_over_next"] for row in report["controllers"]) for report in reports)
        what = f"runs of {copies} copies of `exact` in which any gets a lead"
        yield Figure(what, f"{leads} of {RUNS}", "at most 5%", leads <= 0.05 * RUNS)
