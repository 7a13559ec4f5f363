"""The speed of the solver on one core: no-guess boards, and the contest's largest."""

import json
import time
from collections.abc import Iterator
from pathlib import Path

from harness import Figure, minesweep, one_core

from minesweep_cli.layouts.generate import Generator


def measure(folder: Path) -> Iterator[Figure]:
    with one_core():
        for name, rows, cols, mines, boards, floor in (
            ("beginner", 9, 9, 10, 5000, 1000),
            ("expert", 16, 30, 99, 100, 10),
        ):
            generator = Generator(rows, cols, mines, seed=1, start=rows // 2 * cols + cols // 2, no_guess=True)
            began = time.perf_counter()
            for index in range(boards):
                generator.layout(index)
            rate = boards / (time.perf_counter() - began)
            yield Figure(f"no-guess {name} boards", f"{rate:,.0f} a second", f"{floor:,} or more", rate >= floor)
        command = ("run", "--controller", "exact", "--layouts", "contest", "--min-win-rate", 1)
        games = json.loads(minesweep(*command, "--per-game", "--format", "json", folder=folder).report)["games"]
        yield Figure("`exact` on 200×200/500", f"{games[-1]['seconds']:.2f} s")
