"""Writes results as JUnit XML, for the test pages of CI servers.

The output keeps to the junit-10 schema of Jenkins's xUnit plugin.
"""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from html import escape
from typing import Literal, NamedTuple, TextIO

from minesweep_cli.reports import comparison_wording, differences, fault_wording, grade_wording, layout_times, wording
from minesweep_cli.text import flag, one_line
from minesweep_cli.verdicts.comparison import Comparison
from minesweep_cli.verdicts.ranking import Standing
from minesweep_cli.verdicts.report import Report
from minesweep_cli.verdicts.tally import LayoutKey


class _Mark(NamedTuple):
    """Says why a test case did not pass."""

    tag: Literal["failure", "error", "skipped"]
    kind: str  # This becomes the XML element's `type`.
    message: str


class _Case(NamedTuple):
    """Holds one JUnit test case, which stands for a controller, a game, or a check of a comparison."""

    name: str
    seconds: float = 0.0
    mark: _Mark | None = None  # A case without a mark has passed.
    lines: Sequence[str] = ()  # These are shown as the case's output.


class _Suite(NamedTuple):
    """Holds one JUnit test suite.

    The totals are stored separately, because the cases may be too many to hold in memory and are then read lazily.
    """

    name: str
    counts: Counter[str]  # This counts the cases as "passed", or by the tags of their marks.
    seconds: float
    cases: Iterable[_Case]


def leaderboard(report: Report, out: TextIO, per_game: bool) -> None:
    """Write a test case for each controller. With `per_game`, add a test suite of each controller's games."""
    notes = wording.passed_gates(report.passes()) + wording.notes(report) + fault_wording.load_failures(report).lines
    for lines in grade_wording.paragraphs(report):
        notes += lines
    if report.alone_among:
        notes += "\n".join(fault_wording.for_its_author(report.standings[0])).splitlines()
    layouts = layout_times.shown_layouts(report)
    suites = [_suite("minesweep", [_controller(report, row, layouts) for row in report.standings])]
    if per_game:
        for row in sorted(report.standings, key=lambda row: row.number):
            score = row.tally.total
            if score.games:
                counts = Counter(passed=score.wins, failure=score.games - score.wins)
                suites.append(_Suite(f"minesweep.{row.controller.label}", counts, score.seconds, _games(report, row)))
    _write(wording.title(report), suites, notes, out)


def comparison(result: Comparison, out: TextIO) -> None:
    """Write a test case for the verdict, one for `--max-slowdown` and one for `--min-win-rate`.

    `--max-faults` and `--max-blunders` each add a case if they are set.
    """
    verdict = comparison_wording.verdict(result)
    verdict_mark = None
    if result.verdict == "worse":
        verdict_mark = _Mark("failure", "worse", verdict)
    elif "unfinished" in result.failures:
        verdict_mark = _Mark("failure", "unfinished", result.failures["unfinished"])
    cases = [
        _Case(
            "win rate", sum(side.score.seconds for side in result.sides), verdict_mark, [verdict, *_differences(result)]
        ),
        _gate("time", "max_slowdown", result, gate="too_slow"),
        _gate("minimum win rate", "min_win_rate", result),
    ]
    if result.gates.max_faults is not None:
        cases.append(_gate("faults", "max_faults", result))
    if result.gates.max_blunders is not None:
        cases.append(_gate("blunders", "max_blunders", result))
    notes = comparison_wording.gates(result) + comparison_wording.notes(result)
    for label, baseline_figure, candidate_figure, _ in comparison_wording.figures(result):
        notes.append(f"{label}: {baseline_figure} to {candidate_figure}")
    title = f"{result.candidate.name} against {result.baseline.name}"
    _write(title, [_suite(f"minesweep.{result.candidate.name}", cases)], notes, out)


def _differences(result: Comparison) -> Iterator[str]:
    """Yield the lines that show the first few layouts on which one controller did better than the other."""
    for group in differences.groups(result):
        yield group.heading
        for example in group.examples:
            yield example.text
            if example.command:
                yield f"  {example.command}"
        if group.rest:
            yield group.rest


def _gate(name: str, option: str, result: Comparison, gate: str = "") -> _Case:
    """Return the test case for the gate that an option sets. `gate` is the gate's name, if that is not the option's."""
    gate = gate or option
    finding = result.findings.get(gate)
    if getattr(result.gates, option) is None:
        return _Case(name, mark=_Mark("skipped", "no_gate", f"{flag(option)} is not set."))
    if finding is None:
        return _Case(name, mark=_Mark("skipped", "unfinished", "The results are unfinished."))
    if finding.passed:
        return _Case(name, lines=[finding.text])
    return _Case(name, mark=_Mark("failure", gate, finding.text))


def _controller(report: Report, row: Standing, layouts: Sequence[LayoutKey]) -> _Case:
    """Return the test case for one controller, whose output has its figures and its result on each of `layouts`.

    The case is marked as an error if the controller did not load. It is marked as a failure if the controller failed a
    gate, which is a check such as `--min-win-rate`.
    """
    name = row.controller.label
    if error := row.controller.load_error:
        return _Case(name, mark=_Mark("error", "not_loaded", error.partition("\n")[0]))
    score = row.tally.total
    headings = ["rank", *wording.columns(row)[1:]]
    lines = [f"{heading}: {cell}" for heading, cell in zip(headings, wording.cells(row), strict=True)]
    for layout in layouts:
        lines.append(f"ms on {layout.layout_name}: {layout_times.time_or_losses(row.tally.by_layout.get(layout))}")
    failed_gates = list(report.failures(row))
    mark = _Mark("failure", failed_gates[0], report.failure(row)) if failed_gates else None
    return _Case(name, score.seconds, mark, lines)


def _games(report: Report, row: Standing) -> Iterator[_Case]:
    """Yield a test case for each of a controller's games. A lost game is a failure."""
    for game in report.source.games(row.number):
        name = f"{game.layout_name} (repeat {game.repeat})" if report.setup.repeat > 1 else game.layout_name
        if game.outcome == "won":
            yield _Case(name, game.seconds)
        else:
            yield _Case(name, game.seconds, _Mark("failure", game.outcome, wording.ending_with_reason(game)))


def _suite(name: str, cases: list[_Case]) -> _Suite:
    counts = Counter[str](case.mark.tag if case.mark else "passed" for case in cases)
    return _Suite(name, counts, sum(case.seconds for case in cases), cases)


def _write(title: str, suites: list[_Suite], notes: Sequence[str], out: TextIO) -> None:
    """Write the XML document, with the notes as the `<system-out>` of the first test suite.

    The document's total time is the time of the first suite alone, because any other suites list the same games again.
    """
    all_counts = sum((suite.counts for suite in suites), Counter[str]())
    out.write('<?xml version="1.0" encoding="UTF-8"?>\n')
    out.write(f"<testsuites {_totals(title, all_counts, suites[0].seconds)}>\n")
    for suite in suites:
        totals = _totals(suite.name, suite.counts, suite.seconds)
        out.write(f'  <testsuite {totals} skipped="{suite.counts["skipped"]}">\n')
        classname = _text(suite.name)
        out.writelines(_case(case, classname) for case in suite.cases)
        if suite is suites[0]:
            out.write(f"    {_output(notes)}\n")
        out.write("  </testsuite>\n")
    out.write("</testsuites>\n")


def _totals(name: str, counts: Counter[str], seconds: float) -> str:
    """Return the XML attributes that give a suite's name, its numbers of cases, and its time."""
    numbers = f'tests="{counts.total()}" failures="{counts["failure"]}" errors="{counts["error"]}"'
    return f'name="{_text(name)}" {numbers} time="{seconds:.3f}"'


def _case(case: _Case, classname: str) -> str:
    start = f'    <testcase classname="{classname}" name="{_text(case.name)}" time="{case.seconds:.6f}"'
    inside = ""
    if mark := case.mark:
        # The message is written twice, because some CI servers show the attribute and others the content.
        message = _text(mark.message)
        inside += f'      <{mark.tag} type="{mark.kind}" message="{message}">{message}</{mark.tag}>\n'
    if case.lines:
        inside += f"      {_output(case.lines)}\n"
    return f"{start}>\n{inside}    </testcase>\n" if inside else f"{start}/>\n"


def _output(lines: Sequence[str]) -> str:
    return "<system-out>" + "\n".join(map(_text, lines)) + "</system-out>"


def _text(text: str) -> str:
    return escape(one_line(text))
