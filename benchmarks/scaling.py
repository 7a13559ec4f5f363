"""More jobs, more controllers and more files."""

import json
import shutil
from collections.abc import Iterator
from pathlib import Path
from statistics import median

from harness import Figure, minesweep

from minesweep_cli import bundled
from minesweep_cli.layouts.generate import Generator

CONTROLLERS, GAMES, WORLDS = 200, 300, 3000


def measure(folder: Path) -> Iterator[Figure]:
    def seconds(*options: object) -> float:
        run = ("run", "--controller", "single_point", "--layouts", "beginner", "--games", 15_000)
        return minesweep(*run, "--out", "r.db", "--overwrite", *options, folder=folder).seconds

    rounds = [
        (seconds("--jobs", 1), seconds("--jobs", 2), seconds("--jobs", 2, "--cluster", "local")) for _ in range(3)
    ]
    gain = median(one / two for one, two, _ in rounds)
    yield Figure("2 jobs against 1", f"{gain:.2f}× as fast", "1.7× or better", gain >= 1.7)
    cost = median(cluster / two for _, two, cluster in rounds)
    yield Figure("`--cluster local` against 2 jobs, with Dask's start", f"{cost:.2f}× the time")

    for number in range(CONTROLLERS):
        shutil.copytree(bundled.controllers()["single_point"].parent, folder / "class" / f"student{number}")
    run = ("tournament", "class", "--layouts", "beginner", "--games", GAMES, "--out", "class.db", "--format", "json")
    timing = minesweep(*run, folder=folder)
    games = sum(row["games"] for row in json.loads(timing.report)["controllers"])
    yield Figure(f"{CONTROLLERS} controllers, {games:,} games", f"{timing.seconds:.0f} s, {timing.peak_mib:.0f} MiB")

    (folder / "worlds").mkdir()
    for index in range(WORLDS):
        grid = Generator(16, 30, 99, seed=1, start=0).layout(index).grid()
        rows = "\n".join(" ".join(row).replace(".", "0").replace("*", "1") for row in grid)
        (folder / "worlds" / f"world{index}.txt").write_text(f"16 30\n1 16\n{rows}\n")
    listing = minesweep("layouts", "list", "worlds", folder=folder)
    yield Figure(f"reading a folder of {WORLDS:,} expert worlds", f"{listing.seconds:.1f} s")
