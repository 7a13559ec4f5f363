"""JUnit XML, for the test pages of CI servers. It keeps to the junit-10 schema of Jenkins's xUnit plugin."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from html import escape
from typing import Literal, NamedTuple, TextIO

from minesweep_cli.reports import wording
from minesweep_cli.results.comparison import Comparison
from minesweep_cli.results.leaderboard import Results, Standing
from minesweep_cli.text import one_line


class _Mark(NamedTuple):
    """Why a case did not pass."""

    tag: Literal["failure", "error", "skipped"]
    kind: str
    message: str


class _Case(NamedTuple):
    name: str
    seconds: float = 0.0
    mark: _Mark | None = None
    lines: Sequence[str] = ()


class _Suite(NamedTuple):
    """The totals come before the cases, which may be too many to hold."""

    name: str
    tags: Counter[str]  # of its cases' marks; "" for a pass
    seconds: float
    cases: Iterable[_Case]


def leaderboard(results: Results, out: TextIO, per_game: bool) -> None:
    notes = wording.notes(results)
    if results.alone_among:
        notes += "\n".join(wording.own_faults(results.standings[0])).splitlines()
    suites = [_suite("minesweep", [_controller(results, row) for row in results.standings])]
    if per_game:
        for row in sorted(results.standings, key=lambda row: row.number):
            if (score := row.tally.total).games:
                tags = Counter({"": score.wins, "failure": score.games - score.wins})
                suites.append(_Suite(f"minesweep.{row.controller.label}", tags, score.seconds, _games(results, row)))
    _write(wording.title(results), suites, notes, out)


def comparison(result: Comparison, out: TextIO) -> None:
    verdict, notes = wording.verdict(result), wording.verdict_notes(result)
    worse = _Mark("failure", "worse", verdict) if result.verdict == "worse" else None
    marks = {gate: _Mark("failure", gate, reason) for gate, reason in result.failures.items()}
    worse, slow, low = worse or marks.get("unfinished"), marks.get("too_slow"), marks.get("min_win_rate")
    if result.gates.max_slowdown is None:
        slow = _Mark("skipped", "no_gate", "--max-slowdown is not set.")
    if result.gates.min_win_rate is None:
        low = _Mark("skipped", "no_gate", "--min-win-rate is not set.")
    differing = [f"{heading}: {layouts}" for heading, layouts in wording.differing(result)]
    cases = [
        _Case("win rate", sum(score.seconds for score in result.scores), worse, [verdict, *differing]),
        _Case("time", mark=slow),
        _Case("minimum win rate", mark=low),
    ]
    figures = [f"{label}: {before} to {after}" for label, before, after, _ in wording.figures(result)]
    title = f"{result.candidate.name} against {result.baseline.name}"
    _write(title, [_suite(f"minesweep.{result.candidate.name}", cases)], [*notes, *figures], out)


def _controller(results: Results, row: Standing) -> _Case:
    name, score = row.controller.label, row.tally.total
    if error := row.controller.load_error:
        return _Case(name, mark=_Mark("error", "not_loaded", error.partition("\n")[0]))
    figures = zip(("rank", *wording.columns(score)[1:]), wording.cells(row), strict=True)
    lines = [f"{heading}: {cell}" for heading, cell in figures]
    gate = next(iter(results.failures(row)), None)
    return _Case(name, score.seconds, _Mark("failure", gate, results.failure(row)) if gate else None, lines)


def _games(results: Results, row: Standing) -> Iterator[_Case]:
    assert results.store
    for game in results.store.games(row.number):
        name = f"{game.layout_name} (repeat {game.repeat})" if results.setup.repeat > 1 else game.layout_name
        if game.outcome == "won":
            yield _Case(name, game.seconds)
        else:
            message = f"{wording.ending(game)}{f': {game.reason}' if game.reason else ''}"
            yield _Case(name, game.seconds, _Mark("failure", game.outcome, message))


def _suite(name: str, cases: list[_Case]) -> _Suite:
    tags = Counter[str](case.mark.tag if case.mark else "" for case in cases)
    return _Suite(name, tags, sum(case.seconds for case in cases), cases)


def _write(title: str, suites: list[_Suite], notes: Sequence[str], out: TextIO) -> None:
    """The notes go with the first suite. Its time is the whole run's: the others divide the same games."""
    everything = sum((suite.tags for suite in suites), Counter[str]())
    out.write('<?xml version="1.0" encoding="UTF-8"?>\n')
    out.write(f"<testsuites {_totals(title, everything, suites[0].seconds)}>\n")
    for suite in suites:
        out.write(f'  <testsuite {_totals(suite.name, suite.tags, suite.seconds)} skipped="{suite.tags["skipped"]}">\n')
        classname = _text(suite.name)
        out.writelines(_case(case, classname) for case in suite.cases)
        if suite is suites[0]:
            out.write(f"    {_output(notes)}\n")
        out.write("  </testsuite>\n")
    out.write("</testsuites>\n")


def _totals(name: str, tags: Counter[str], seconds: float) -> str:
    counts = f'tests="{tags.total()}" failures="{tags["failure"]}" errors="{tags["error"]}"'
    return f'name="{_text(name)}" {counts} time="{seconds:.3f}"'


def _case(case: _Case, classname: str) -> str:
    start = f'    <testcase classname="{classname}" name="{_text(case.name)}" time="{case.seconds:.6f}"'
    inside = ""
    if mark := case.mark:
        message = _text(mark.message)  # twice: some readers show the attribute, others the content
        inside += f'      <{mark.tag} type="{mark.kind}" message="{message}">{message}</{mark.tag}>\n'
    if case.lines:
        inside += f"      {_output(case.lines)}\n"
    return f"{start}>\n{inside}    </testcase>\n" if inside else f"{start}/>\n"


def _output(lines: Sequence[str]) -> str:
    return "<system-out>" + "\n".join(map(_text, lines)) + "</system-out>"


def _text(text: str) -> str:
    return escape(one_line(text))
