"""How long `explain --against` takes, and whether it finds a habit that was planted in the champion."""

import json
import shutil
from collections.abc import Iterator
from pathlib import Path
from statistics import median

from harness import Figure, minesweep

BEGINNER = ("--layouts", "beginner", "--games", 10_000)
HABITS = Path(__file__).resolve().parents[1] / "tests/data/habits"
BOTS = {
    "exact": ("`exact`", "same_risk"),
    "bot:habit=centre": ("the champion, beginning in the centre", "first_click"),
    "bot:habit=risky": ("the champion, guessing a cell that is 3 points riskier", "more_risk"),
}


def measure(folder: Path) -> Iterator[Figure]:
    shutil.copytree(HABITS, folder / "bot")
    minesweep("tournament", *BOTS, *BEGINNER, "--out", "r.db", folder=folder)
    explain = ("explain", "r.db", "--against", "champion", "--controller")
    for format_name in ("table", "json"):
        seconds, ratios = [], []
        for _ in range(3):
            playing = minesweep("run", "champion", *BEGINNER, folder=folder).seconds
            seconds.append(minesweep(*explain, "exact", "--format", format_name, folder=folder).seconds)
            ratios.append(seconds[-1] / playing)
        measured = f"{median(seconds):.1f} s; {median(ratios):.1f} times the champion's"
        yield Figure(f"time for `exact`, `--format {format_name}`", measured, "at most 5", median(ratios) <= 5)
    for name, (what, kind) in BOTS.items():
        [row] = json.loads(minesweep(*explain, name, "--format", "json", folder=folder).report)["controllers"]
        gap, (_, high), first = row["against"]["gap"], row["against"]["gap_ci"], row["against"]["parts"][0]
        behind = f"{gap * 100:.2f} ± {(high - gap) * 100:.2f} points behind"
        yield Figure(what, f"{behind}; `{first['kind']}` {first['gap'] * 100:.2f}", f"`{kind}`", first["kind"] == kind)
