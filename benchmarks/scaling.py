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
SLOW_TO_START = """
import time
time.sleep(0.7)
class Bot:
    is_set_up = False
    def reveal(self, mines):
        time.sleep(0 if Bot.is_set_up else 0.2)
        Bot.is_set_up = True
        return [(False, y, x) for y in range(9) for x in range(9)]
"""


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

    timings = {}
    for bots in (5, 15, 200):
        for number in range(bots):
            (folder / f"slow{bots}/{number}").mkdir(parents=True)
            (folder / f"slow{bots}/{number}/minesweeper_controller.py").write_text(SLOW_TO_START)
        timings[bots] = minesweep("tournament", f"slow{bots}", "--games", 150, folder=folder)
    each = [timing.seconds / bots for bots, timing in timings.items()]
    measured = (
        ", ".join(f"{timing.seconds:.0f} s" for timing in timings.values()) + f"; {timings[200].peak_mib:.0f} MiB"
    )
    yield Figure(
        "5, 15 and 200 bots that need 0.9 s to start, on 150 layouts", measured, "linear", max(each) < 1.5 * each[0]
    )

    (folder / "worlds").mkdir()
    for index in range(WORLDS):
        grid = Generator(16, 30, 99, seed=1, start=0).layout(index).grid()
        rows = "\n".join(" ".join(row).replace(".", "0").replace("*", "1") for row in grid)
        (folder / "worlds" / f"world{index}.txt").write_text(f"16 30\n1 16\n{rows}\n")
    listing = minesweep("layouts", "list", "worlds", folder=folder)
    yield Figure(f"reading a folder of {WORLDS:,} expert worlds", f"{listing.seconds:.1f} s")
