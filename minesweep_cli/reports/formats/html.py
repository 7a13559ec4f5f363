"""One page that needs no other file and no network. What a controller printed is never in it."""

from collections.abc import Callable
from typing import TextIO

from minesweep_cli.reports import wording
from minesweep_cli.reports.html import headline, plots, replays, tables
from minesweep_cli.reports.html.page import render
from minesweep_cli.results.comparison import Comparison
from minesweep_cli.results.leaderboard import Results
from minesweep_cli.text import count

MAX_BYTES = 10_000_000
_REPLAY_BYTES, _LISTED_ROWS = 6_000_000, 2000


def leaderboard(results: Results, out: TextIO, per_game: bool) -> None:
    playing = [row for row in results.standings if row.tally.total.games]
    scores = [(row.controller.label, row.tally.total) for row in playing]
    games, suites = sum(score.games for _, score in scores), results.by_suite()
    shown_once = {
        "title": wording.title(results),
        "subtitle": f"{count(len(results.standings), 'controller')}, {count(games, 'game')}",
        "conclusion": headline.conclusion(results),
        "failures": [
            failure
            for row in results.standings
            for failure in headline.failed_gates(results.failures(row), results.gates, row.tally.total)
        ],
        "notes": wording.notes(results),
        "win_rates": plots.win_rates(scores),
        "times": plots.times(scores),
        "layout_times": tables.layout_times(playing),
        "matrix": tables.head_to_head([row for row in playing if row.rank]),
        "history": tables.history(results),
        "tracebacks": wording.own_faults(results.standings[0]) if results.alone_among else [],
        "hides_boards": results.hides_boards,
    }

    def page(share: float) -> str:
        rows = int(_LISTED_ROWS * share)
        sample = replays.of_run(results, _REPLAY_BYTES * share)
        return render(
            "leaderboard.html",
            **shown_once,
            leaderboard=tables.leaderboard(results.standings, sample),
            suites=tables.suites(suites, rows),
            faults=tables.faults([(row.controller.label, row.tally.faults) for row in playing], rows),
            sample=sample,
            sampled=tables.sampled_games(sample, games),
            all_games=tables.all_games(results, sample, games, rows) if per_game else None,
        )

    _write_within_the_cap(page, out)


def comparison(result: Comparison, out: TextIO) -> None:
    paired, names = result.paired, (result.baseline.name, result.candidate.name)
    scores = list(zip(names, result.scores, strict=True))
    failures = ["The candidate is significantly worse."] * (result.verdict == "worse")
    failures += headline.failed_gates(result.failures, result.gates, result.scores[1], result.slowdown)
    pairs = replays.differing_games(result)

    def page(share: float) -> str:
        sample = replays.of_comparison(result, pairs, _REPLAY_BYTES * share)
        return render(
            "comparison.html",
            title=f"{names[1]} against {names[0]}",
            subtitle=f"Candidate and baseline on the same {count(paired.layouts, 'layout')}",
            conclusion=wording.verdict(result),
            failures=failures,
            notes=[line for line in wording.verdict_notes(result) if line not in result.failures.values()],
            figures=tables.figures(result),
            win_rates=plots.win_rates(scores),
            difference=plots.difference(paired.difference, paired.interval),
            times=plots.times(scores),
            layout_times=tables.compared_layout_times(result),
            differences=tables.differences(result, pairs, sample),
            faults=tables.faults(list(zip(names, result.faults, strict=True)), _LISTED_ROWS),
            sample=sample,
            hides_boards=result.candidate.store.hides_boards,
        )

    _write_within_the_cap(page, out)


def _write_within_the_cap(page: Callable[[float], str], out: TextIO) -> None:
    """`page` takes the share of their usual room that replays and long lists may have."""
    for share in (1, 0.4, 0.1, 0):
        if len((text := page(share)).encode()) <= MAX_BYTES:
            break
    out.write(text)
