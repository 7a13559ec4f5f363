"""One page that needs no other file and no network. What a controller printed is never in it."""

from collections.abc import Iterable, Iterator
from typing import TextIO

from minesweep_cli.reports import wording
from minesweep_cli.reports.html import plots, replays
from minesweep_cli.reports.html.markup import clipped, element, note, table, write_page
from minesweep_cli.reports.html.plots import head_to_head
from minesweep_cli.results.comparison import Comparison
from minesweep_cli.results.leaderboard import Results, Standing
from minesweep_cli.results.tally import Score
from minesweep_cli.text import count

_OPEN_SUITES = 4  # with more, each is folded


def leaderboard(results: Results, out: TextIO, per_game: bool) -> None:
    playing = [row for row in results.standings if row.tally.total.games]
    games = sum(row.tally.total.games for row in playing)
    scores = [(row.controller.label, row.tally.total) for row in playing]
    sections: dict[str, Iterable[str]] = {
        "Leaderboard": [
            *_scores((row, row.tally.total) for row in results.standings),
            *map(note, wording.notes(results)),
        ]
    }
    if playing:
        sections["Win rates"] = plots.win_rates(scores)
        sections["Times"] = plots.times(scores)
    if len(ranked := [row for row in playing if row.rank]) > 1:
        sections["Head to head"] = head_to_head(ranked)
    if playing and len(results.setup.suites) > 1:
        sections["Suites"] = _suites(results)
    if faults := [line for row in playing for line in _faults(row)]:
        sections["Faults"] = table(["controller", "outcome", "games", "first on", "reason"], faults, left=(0, 1, 3, 4))
    sampled = f"of {games:,}, losses first, with the controllers taking turns by rank"
    if not results.hides_boards:
        sections["Replays"] = replays.replays(replays.sample_of_run(results), results.setup, sampled)
    if results.alone_among:
        sections["Tracebacks"] = [
            element("pre", line) for each in wording.own_faults(results.standings[0]) for line in each.split("\n")
        ]
    if per_game:
        sections["All games"] = _games(results)
    subtitle = f"{count(len(results.standings), 'controller')}, {count(games, 'game')}"
    write_page(out, wording.title(results), subtitle, sections)


def comparison(result: Comparison, out: TextIO) -> None:
    paired, baseline, candidate = result.paired, result.baseline, result.candidate
    scores = [(baseline.name, result.scores[0]), (candidate.name, result.scores[1])]
    sections: dict[str, Iterable[str]] = {
        "Verdict": [
            element("p", wording.verdict(result), f"verdict {result.verdict if result.passed else 'failed'}"),
            *(element("p", line) for line in wording.verdict_notes(result)),
            *table(wording.figure_headings(result), wording.figures(result), left=(0,)),
        ],
        "Win rates": [
            *plots.win_rates(scores),
            *plots.difference(paired.difference, paired.interval, wording.points(paired.difference)),
        ],
        "Times": plots.times(scores),
    }
    if differing := paired.only_first + paired.only_second:
        sections["Differences"] = [
            element("h3", heading) + element("p", layouts) for heading, layouts in wording.differing(result)
        ]
        sampled = f"from the {count(differing, 'layout')} on which the two differ: each loss, then the other's win"
        if not candidate.store.hides_boards:
            sections["Replays"] = replays.replays(replays.sample_of_comparison(result), candidate.store.setup, sampled)
    else:
        sections["Differences"] = [note("The two did equally well on every layout, so there is nothing to replay.")]
    subtitle = f"Candidate and baseline on the same {count(paired.layouts, 'layout')}"
    write_page(out, f"{candidate.name} against {baseline.name}", subtitle, sections)


def _scores(scores: Iterable[tuple[Standing, Score]]) -> Iterator[str]:
    scores = list(scores)
    return table(wording.columns(scores[0][1]), (wording.cells(row, score) for row, score in scores), left=(1, 8))


def _suites(results: Results) -> Iterator[str]:
    for suite, scores in results.by_suite():
        yield f"<details{' open' if len(results.setup.suites) <= _OPEN_SUITES else ''}>{element('summary', suite)}"
        yield from _scores(scores)
        yield "</details>"


def _faults(row: Standing) -> Iterator[list[str]]:
    """Headlines only: a traceback quotes a controller's source, and the page is for passing around."""
    name = row.controller.label
    kinds, others = row.tally.commonest_faults()
    for kind in kinds:
        yield [name, kind.first.outcome, f"{kind.games:,}", clipped(kind.first.layout), clipped(kind.first.reason)]
    if others:
        yield [name, "other faults", f"{others:,}", "", "--per-game lists them"]


def _games(results: Results) -> Iterator[str]:
    headings = ["controller", "suite", "layout", "repeat", "outcome", "moves", "ignored", "ms", "reason"]
    rows = (
        [
            name,
            game.suite,
            game.layout,
            str(game.repeat),
            game.outcome,
            str(game.moves),
            str(game.ignored),
            wording.milliseconds(game.seconds),
            clipped(game.reason),
        ]
        for name, game in results.games()
    )
    return table(headings, rows, left=(0, 1, 2, 4, 8))
