"""The champion's strength and speed through the whole runner, on a seed that it was never tuned on."""

import json
from collections.abc import Iterator
from pathlib import Path

from harness import Figure, minesweep

from minesweep_cli.runner.options import usable_cores

SEED = 20191224
# The suite, its games, and the floors for win rate and for games a second on each core.
TRIALS = (("beginner", 200_000, 0.915, 300), ("intermediate", 50_000, 0.78, 40), ("expert", 30_000, 0.405, 5))


def measure(folder: Path) -> Iterator[Figure]:
    for suite, games, least_wins, least_speed in TRIALS:
        command = ("run", "--controller", "champion", "--layouts", suite, "--games", games, "--seed", SEED)
        timing = minesweep(*command, "--format", "json", folder=folder)
        [score] = json.loads(timing.report)["controllers"]
        rate, (low, high) = score["win_rate"], score["win_rate_ci"]
        measured = f"{rate:.2%} ({low:.2%} to {high:.2%})"
        yield Figure(f"`champion` wins, {games:,} {suite} games", measured, f"{least_wins:.1%}", rate >= least_wins)
        speed = games / timing.seconds / usable_cores()
        yield Figure(
            f"`champion` speed, {suite}", f"{speed:,.0f} games/s a core", str(least_speed), speed >= least_speed
        )
