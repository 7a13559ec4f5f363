"""Writes results as one HTML page that needs no other file and no network.

The page never holds what a controller printed. The package `reports/html` works out its tables, plots and replays.
"""

from collections.abc import Callable
from typing import TextIO

from minesweep_cli.reports import (
    comparison_wording,
    differences,
    fault_wording,
    grade_wording,
    history_wording,
    wording,
)
from minesweep_cli.reports.html import headline, plots, replays, tables
from minesweep_cli.reports.html.page import render
from minesweep_cli.verdicts.comparison import Comparison
from minesweep_cli.verdicts.edits import histories_of
from minesweep_cli.verdicts.report import Report, in_order_of_versions

MAX_BYTES = 10_000_000
# These are the usual allowances for replays and for a long table. They shrink if the page would exceed MAX_BYTES.
_REPLAY_BYTES = 6_000_000
_LISTED_ROWS = 2000
_OWN_COLUMNS = (
    "“cleared” is the average share of safe cells opened by the end of a game. "
    "“p95 ms” is the time within which 95% of the won games ended."
)


def leaderboard(report: Report, out: TextIO, per_game: bool) -> None:
    report = in_order_of_versions(report)
    histories = histories_of(report)
    playing = [row for row in report.standings if row.tally.total.games]
    scores = [(row.controller.label, row.tally.total) for row in playing]
    game_count = sum(score.games for _, score in scores)
    failures = []
    for row in report.standings:
        failures += headline.failed_gates(report.failures(row), report.gates, row.tally.total)
    fixed_parts = {
        "title": wording.title(report),
        "subtitle": headline.subtitle(report),
        "last_edit": history_wording.lead(histories),
        "conclusion": headline.conclusion(report),
        "failures": failures,
        "passes": report.passes(),
        "notes": wording.notes(report) + ([_OWN_COLUMNS] if playing else []),
        "mark_and_field": grade_wording.paragraphs(report),
        "win_rates": plots.win_rates(scores),
        "times": plots.times(scores),
        "layout_times": tables.layout_times(playing),
        "matrix": tables.head_to_head([row for row in playing if row.rank and not row.controller.age]),
        "history": tables.history(histories),
        "has_rivals": report.has_rivals,
        "tracebacks": fault_wording.for_its_author(report.standings[0]) if report.alone_among else [],
        "hides_boards": not report.source.has_boards,
    }

    def page(share: float) -> str:
        max_rows = int(_LISTED_ROWS * share)
        sample = replays.of_run(report, _REPLAY_BYTES * share)
        return render(
            "leaderboard.html",
            **fixed_parts,
            leaderboard=tables.leaderboard(report, sample),
            suites=tables.suites(report, max_rows),
            faults=tables.faults_of_run(report, max_rows),
            sample=sample,
            sampled=tables.sampled_games(sample, [score for _, score in scores]),
            all_games=tables.all_games(report, sample, game_count, max_rows) if per_game else None,
        )

    _write_within_the_cap(page, out)


def comparison(result: Comparison, out: TextIO) -> None:
    paired = result.paired
    scores = [(side.name, side.score) for side in result.sides]
    failures = []
    if result.verdict == "worse":
        failures.append("The candidate wins less often, and the gap is too large to be chance.")
    failures += headline.failed_gates(result.failures, result.gates, result.candidate.score, result.slowdown)
    pairs = replays.differing_games(result)
    partings = [example for group in differences.groups(result) for example in group.examples if example.steps]

    def page(share: float) -> str:
        sample = replays.of_comparison(result, pairs, _REPLAY_BYTES * share)
        return render(
            "comparison.html",
            title=f"{result.candidate.name} against {result.baseline.name}",
            subtitle=f"The candidate is {result.candidate.name}, and the baseline is {result.baseline.name}.",
            conclusion=comparison_wording.verdict(result),
            failures=failures,
            passes=result.passes(),
            notes=comparison_wording.notes(result),
            figures=tables.figures(result),
            win_rates=plots.win_rates(scores),
            difference=plots.difference(paired.difference, paired.interval),
            times=plots.times(scores),
            layout_times=tables.compared_layout_times(result),
            partings=[(example.text, replays.parting_link(example, sample)) for example in partings],
            differences=tables.differences(result, pairs, sample),
            faults=tables.faults([(side.name, side.faults) for side in result.sides], _LISTED_ROWS),
            sample=sample,
            hides_boards=not result.source.has_boards,
        )

    _write_within_the_cap(page, out)


def _write_within_the_cap(page: Callable[[float], str], out: TextIO) -> None:
    """Write the page, with fewer replays and shorter tables if that is needed to keep it within MAX_BYTES.

    `page(share)` renders the page. `share` is a fraction from 0 to 1 that scales the usual limits on the size of the
    replays and on the rows of long tables.
    """
    for share in (1, 0.4, 0.1, 0):
        text = page(share)
        if len(text.encode()) <= MAX_BYTES:
            break
    out.write(text)
