"""How the memory and the time of a report grow from 100 controllers to 1,000."""

import json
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
    "200 layouts": ("--layouts", "beginner", "--games", 200),
    "1,000 layouts": ("--layouts", "beginner", "--games", 1000),
    "20 layouts": ("--layouts", "beginner", "--games", 20),
    "two suites of 50 layouts, 3 times each": (
        *("--layouts", "beginner", "--layouts", "intermediate", "--games", 50, "--repeat", 3),
    ),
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


def measure(folder: Path) -> Iterator[Figure]:
    (folder / "rubric.yaml").write_text("rubric: {beginner: {points: 100}}\n")
    files = {}
    for number, (run, options) in enumerate(RUNS.items()):
        played = folder / f"run{number}.db"
        minesweep("tournament", *BOTS, *options, "--out", played, folder=folder)
        files[run] = crowded_file(played, 100), crowded_file(played, 1000)
    for run, command in CASES:
        with one_core():
            few, many = (minesweep(*command.split(), file, folder=folder) for file in files[run])
        ratio = many.peak_mib / few.peak_mib
        measured = f"{ratio:.2f} times ({many.peak_mib:.0f} MiB against {few.peak_mib:.0f} MiB); {many.seconds:.1f} s"
        yield Figure(f"`{command}`, {run}", measured, f"at most {TARGET}", ratio <= TARGET)
