"""Describes faults and failures to load: in full for one controller, and grouped by their cause for several."""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from minesweep_cli.reports.commands import command_for_faults
from minesweep_cli.text import count, listed, one_line, printable
from minesweep_cli.verdicts.faults import Faults
from minesweep_cli.verdicts.ranking import Standing
from minesweep_cli.verdicts.report import Report

_MAX_CAUSES = 10
_NUMBERS = re.compile(r"-?\b\d[\d,]*\b")  # Messages that differ only in their numbers count as one cause.


class _Case(NamedTuple):
    """Holds one way in which one controller failed."""

    name: str
    what: str  # This is the outcome of the games, or says that the controller did not load.
    reason: str  # This is the first line of the fault's text.
    games: int = 0


class Summary(NamedTuple):
    """Holds a line for each cause for which controllers failed, and a command that shows one of them in full."""

    lines: list[str]
    command: str  # This is empty if no such command can be given.


def in_full(name: str, faults: Faults) -> list[str]:
    """Describe a controller's commonest kinds of fault, each with its number of games and its first traceback."""
    kinds, other_games = faults.commonest()
    name = one_line(name)
    lines = []
    for kind in kinds:
        game = kind.first
        indented_detail = printable(game.detail).replace("\n", "\n  ")
        where = f'in {count(kind.games, "game")}, first on "{one_line(game.layout_name)}"'
        lines.append(f"{name}: {game.outcome} {where}: {indented_detail}")
    if other_games:
        lines.append(f"{name}: other faults in {count(other_games, 'game')}; --per-game lists them")
    return lines


def for_its_author(row: Standing) -> list[str]:
    """Describe a controller's faults in full. If it did not load, the whole error comes first."""
    lines = []
    if row.controller.load_error:
        lines.append(printable(f"{row.controller.label} does not load: {row.controller.load_error}"))
    return lines + in_full(row.controller.label, row.tally.faults)


def load_failures(report: Report) -> Summary:
    """Sum up why controllers did not load. One controller's own report has the whole error instead."""
    rows = [row for row in report.standings if row.controller.load_error and not report.alone_among]
    cases = [_Case(row.controller.label, "did not load", row.controller.load_error.splitlines()[0]) for row in rows]
    return Summary(_by_cause(cases), command_for_faults(report, rows[0]) if rows else "")


def faults_in_games(report: Report) -> Summary:
    """Sum up the faults by which controllers lost games. Games that a withdrawal left unplayed are not counted."""
    cases = []
    for row in report.standings:
        for first, games in row.tally.faults.kinds:
            if not first.withdrawn:
                cases.append(_Case(row.controller.label, first.outcome, first.reason, games))
    rows = [row for row in report.standings if row.tally.faults.kinds]
    return Summary(_by_cause(cases), command_for_faults(report, rows[0]) if rows else "")


def _by_cause(cases: Iterable[_Case]) -> list[str]:
    """Return a line for each cause. The causes that hit the most controllers come first."""
    groups: dict[tuple[str, str], list[_Case]] = {}
    for case in cases:
        groups.setdefault((case.what, _NUMBERS.sub("", case.reason)), []).append(case)
    ordered = sorted(groups.values(), key=lambda group: -len(_names(group)))
    lines = [_cause(group) for group in ordered[:_MAX_CAUSES]]
    if rest := ordered[_MAX_CAUSES:]:
        names = _names([case for group in rest for case in group])
        lines.append(f"Not shown: {count(len(rest), 'more cause')}, in {listed(names)}.")
    return [one_line(line) for line in lines]


def _cause(group: Sequence[_Case]) -> str:
    first, names = group[0], _names(group)
    reason = first.reason
    if len(names) > 1 and any(case.reason != reason for case in group):
        reason += f" (as in {first.name})"
    if not first.games:
        return f"{listed(names)} {first.what}: {reason}"
    games = count(sum(case.games for case in group), "game")
    return f"{listed(names)}: {first.what} in {games}: {reason}"


def _names(cases: Iterable[_Case]) -> list[str]:
    return list(dict.fromkeys(case.name for case in cases))
