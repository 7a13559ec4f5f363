"""What `--adjust-luck` saves and costs, and whether its intervals hold."""

import json
import sys
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from statistics import mean, stdev
from types import SimpleNamespace

from harness import Figure, minesweep, processor_seconds

from minesweep_cli.layouts.copies import Copies
from minesweep_cli.results.store import Store
from minesweep_cli.stats.luck import Mean
from minesweep_cli.verdicts.luck import adjust

GAMES = 20_000
BOTS = ("champion", "exact", "single_point", "random_pick")


def measure(folder: Path) -> Iterator[Figure]:
    def report(*words: object) -> dict:
        return json.loads(minesweep(*words, "--format", "json", folder=folder).report)

    def saving(what: str, raw: list[float], adjusted: list[float], target: float) -> Figure:
        times = ((raw[1] - raw[0]) / (adjusted[1] - adjusted[0])) ** 2
        return Figure(f"games saved, {what}", f"{times:.3g} times fewer", str(target), times >= target)

    seed = ("--seed", 20191225)
    rows = report(
        "tournament", *BOTS, "--layouts", "beginner", "--games", GAMES, *seed, "--out", "b.db", "--adjust-luck"
    )
    best = next(row for row in rows["controllers"] if row["name"] == "champion")
    yield saving("`champion` on beginner", best["win_rate_ci"], best["adjusted_win_rate_ci"], 4)
    pair = ("compare", "b.db", "b.db", "--controller", "exact", "--controller", "champion")
    intervals = [report(*pair, *more)["difference_ci"] for more in ((), ("--adjust-luck",))]
    yield saving("`exact` against `champion` on beginner", *intervals, 10)
    expert = ("run", "champion", "--layouts", "expert", "--games", GAMES, *seed, "--out", "e.db")
    playing = processor_seconds(sys.executable, *expert, folder=folder)
    plain, adjusting = (
        processor_seconds(sys.executable, "report", "e.db", *more, folder=folder) for more in ((), ("--adjust-luck",))
    )
    [best] = report("report", "e.db", "--adjust-luck")["controllers"]
    yield saving("`champion` on expert", best["win_rate_ci"], best["adjusted_win_rate_ci"], 2.5)
    added = (adjusting - plain) / playing
    yield Figure("processor time added to that run", f"{added:.0%}", "at most 25%", added <= 0.25)
    with closing(Store.open(folder / "b.db")) as store:
        for layouts, repeat in ((20, 1), (20, 3), (200, 1)):
            yield coverage(store, layouts, repeat)


def coverage(store: Store, layouts: int, repeat: int) -> Figure:
    """Cuts the run into short ones, each adjusted alone. The whole run's adjusted rate stands for the truth."""
    runs, biases, truths = [], [], []
    for number in range(len(BOTS)):
        games = list(store.games(number))
        truths.append(mean(adjust(store, number, lambda _: None).scores.values()))
        runs.append([scores(games[at : at + layouts], repeat) for at in range(0, GAMES, layouts)])
        changes = [
            mean(run) - mean(game.outcome == "won" for game in games[at * layouts : (at + 1) * layouts])
            for at, run in enumerate(runs[-1])
        ]
        biases.append(abs(mean(changes)) / (stdev(changes) / len(changes) ** 0.5 or 1))
    trials = [(run, truth, 0) for run, truth in zip(runs, truths, strict=True)]
    for rival in (1, 2):
        gains = [[a - b for a, b in zip(*pair, strict=True)] for pair in zip(runs[0], runs[rival], strict=True)]
        trials.append((gains, truths[0] - truths[rival], -1))
    covered = [
        mean(low <= max(least, truth) <= high for low, high in (Mean.of(run).interval(least) for run in each))
        for each, truth, least in trials
    ]
    what = f"runs of {layouts} layouts" + f", {repeat} times each" * (repeat > 1)
    measured = f"{min(covered):.1%} or more covered; bias at most {max(biases):.1f} standard errors"
    return Figure(what, measured, "about 95%; under 3", min(covered) >= 0.92 and max(biases) < 3)


def scores(games: list, repeat: int) -> list[float]:
    """A repeat of these bots' games is a copy, which is the worst case for an interval."""
    repeated = [game for game in games for _ in range(repeat)]
    layout_count = games[-1].layout_index + 1
    setup = SimpleNamespace(repeat=repeat, layout_count=layout_count, stages=(), copies=Copies(), uniform=True)
    part = SimpleNamespace(setup=setup, path=None, chunks=lambda _: [repeated])
    return list(adjust(part, 0, lambda _: None).scores.values())
