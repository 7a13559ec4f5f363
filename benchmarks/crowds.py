"""How the memory and the time of a report grow from 100 controllers to 1,000."""

import json
import multiprocessing
import shutil
import sqlite3
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from random import Random

from harness import Figure, minesweep, one_core

TARGET = 2.5
BOTS = ("champion", "exact", "single_point", "random_pick")
# Each kind of run has its options for playing.
RUNS = {
    "200 layouts": "--layouts beginner --games 200",
    "1,000 layouts": "--layouts beginner --games 1000",
    "20 layouts": "--layouts beginner --games 20",
    "two suites of 50 layouts, 3 times each": "--layouts beginner --layouts intermediate --games 50 --repeat 3",
}
FORMATS = ("table", "markdown", "json", "csv", "junit", "html")
# Each case has a kind of run, and a command that reports on it.
CASES = (
    *(("200 layouts", f"report --format {name}") for name in FORMATS),
    ("200 layouts", "report --adjust-luck"),
    ("200 layouts", "report --each reports"),
    ("200 layouts", "grade --config rubric.yaml"),
    *((run, f"report --format {name}") for run in list(RUNS)[1:] for name in ("table", "html")),
)


def crowded_file(played: Path, controllers: int) -> Path:
    """Return a copy of a results file of BOTS, filled up to this many controllers of all strengths.

    Each new controller has its own mix of the bots' games, so that hardly any two pairs of controllers are alike.
    """
    path = Path(shutil.copy(played, played.with_stem(f"{played.stem}-{controllers}")))
    chance = Random(1)
    with closing(sqlite3.connect(path)) as db, db:
        setup = json.loads(db.execute("SELECT setup FROM run").fetchone()[0])
        games = [db.execute("SELECT * FROM games WHERE controller = ?", (bot,)).fetchall() for bot in range(len(BOTS))]
        insert = f"INSERT INTO games VALUES ({', '.join('?' * len(games[0][0]))})"
        for number in range(len(BOTS), controllers):
            setup["controllers"].append(setup["controllers"][0] | {"name": f"mix{number}", "locations": [f"/{number}"]})
            weights = [chance.random() ** 3 for _ in BOTS]
            mix = [chance.choices(alternatives, weights)[0] for alternatives in zip(*games, strict=True)]
            db.executemany(insert, [(number, *game[1:]) for game in mix])
        db.execute("UPDATE run SET setup = ?", (json.dumps(setup),))
    return path


def memory_and_time(command: str, file: Path) -> tuple[float, float]:
    """Return the peak memory in MiB, and the seconds, of a command that reports on this file."""
    with one_core():
        timing = minesweep(*command.split(), file, folder=file.parent)
    return timing.peak_mib, timing.seconds


def measure(folder: Path) -> Iterator[Figure]:
    (folder / "rubric.yaml").write_text("rubric: {beginner: {points: 100}}\n")
    # A command's peak memory starts from that of its parent, so each step has a new process that has not grown yet.
    with multiprocessing.get_context("fork").Pool(1, maxtasksperchild=1) as pool:
        files = {}
        for number, (run, options) in enumerate(RUNS.items()):
            played = folder / f"run{number}.db"
            minesweep("tournament", *BOTS, *options.split(), "--out", played, folder=folder)
            files[run] = [pool.apply(crowded_file, (played, controllers)) for controllers in (100, 1000)]
        for run, command in CASES:
            (few, _), (many, seconds) = (pool.apply(memory_and_time, (command, file)) for file in files[run])
            measured = f"{many / few:.2f} times ({many:.0f} MiB against {few:.0f} MiB); {seconds:.1f} s"
            yield Figure(f"`{command}`, {run}", measured, f"at most {TARGET}", many / few <= TARGET)
