"""The champion's strength and speed through the whole runner, on a seed that it was never tuned on."""

import json
from collections.abc import Iterator
from pathlib import Path

from harness import Figure, minesweep

SEED = 20191226
# The suite, its games at normal and at high effort, the floor for the first, and the best published rate.
TRIALS = (
    ("beginner", 100_000, 1_000_000, 0.915, 0.91695),
    ("intermediate", 50_000, 300_000, 0.78, 0.7823),
    ("expert", 30_000, 300_000, 0.405, 0.4113),
)


def measure(folder: Path, *, is_high: bool = False) -> Iterator[Figure]:
    name = "champion" + ":effort=high" * is_high
    for suite, *games, floor, record in TRIALS:
        command = ("run", name, "--layouts", suite, "--games", games[is_high], "--seed", SEED, "--adjust-luck")
        [score] = json.loads(minesweep(*command, "--format", "json", folder=folder).report)["controllers"]
        rate, (low, high) = score["adjusted_win_rate"], score["adjusted_win_rate_ci"]
        measured = f"{rate:.2%} ({low:.2%} to {high:.2%}); {score['win_rate']:.2%} as played; "
        measured += f"{1000 * score['mean_seconds']:.1f} ms a game"
        target, met = (f"above {100 * record:g}%", low > record) if is_high else (f"{floor:.1%}", rate >= floor)
        yield Figure(f"`{name}`, {games[is_high]:,} {suite} games", measured, target, met)
