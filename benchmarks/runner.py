"""What the runner itself costs, with a controller that knows the answers, on one core, with sandbox and store."""

import sys
from collections.abc import Iterator
from pathlib import Path
from statistics import median

from harness import Figure, minesweep, one_core, processor_seconds, release, write_oracle

from minesweep_cli.layouts.generate import Generator

GAMES = 20_000
ROUNDS = 3


def measure(folder: Path) -> Iterator[Figure]:
    small, _ = write_oracle(folder, Generator(9, 9, 10, seed=1, first_click="any"), GAMES)
    large, _ = write_oracle(folder, Generator(200, 200, 500, seed=1, first_click="any"), 20)

    def seconds(*args: object) -> float:
        return minesweep("run", *args, "--out", "r.db", "--overwrite", folder=folder).seconds

    def beside_the_release(*args: object) -> str:
        command = ("run", *args, "--out", "beside.db", "--overwrite")
        pairs = [
            [processor_seconds(each, *command, folder=folder) for each in (sys.executable, old)] for _ in range(ROUNDS)
        ]
        return f"{median(ours / theirs for ours, theirs in pairs):.2f} times the time of version 0.1.0"

    old = release(folder)
    with one_core():
        rate = GAMES / median(seconds(*small, "--isolation", "none") for _ in range(ROUNDS))
        ratio = beside_the_release(*small, "--isolation", "none", "--games", GAMES // 2)
        yield Figure("9×9 with `--isolation none`", f"{rate:,.0f} games/s; {ratio}", "4,000 or more", rate >= 4000)

        game = median(seconds(*large) for _ in range(ROUNDS)) / 20
        yield Figure("a game of 200×200/500", f"{game:.3f} s", "under 0.1 s", game < 0.1)
