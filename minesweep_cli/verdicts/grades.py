"""Turns win rates into marks by a rubric, and says when the results do not allow a mark."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from minesweep_cli.errors import InputError
from minesweep_cli.options import Options
from minesweep_cli.results.setup import Setup
from minesweep_cli.results.stored_controller import Person
from minesweep_cli.rubric import Rubric, SuitePoints
from minesweep_cli.text import count, one_line, quoted
from minesweep_cli.verdicts.ranking import Standing
from minesweep_cli.verdicts.score import Score

_DECIMALS = 2  # Points are rounded to this many decimals, after all sums have been made.
_MOST_PEOPLE_LISTED = 5


class Part(NamedTuple):
    """Holds the points that a controller earned in one suite."""

    rule: SuitePoints  # This is the suite's entry in the rubric.
    games: Score
    points: float


@dataclass(frozen=True, kw_only=True)
class Grade:
    """Holds one entrant's mark, and how it came about."""

    name: str
    person: Person
    parts: Sequence[Part]
    late_penalty: float  # The entrant lost this share of their points. It is 0 for work that came in time.
    late_points: float  # The entrant lost this many points by being late.
    score: float  # This is the mark.
    max_score: float
    reason: str  # This says why the entrant has nothing playable. It is empty if their controller played.


def grades_of(setup: Setup, standings: Sequence[Standing], options: Options) -> dict[int, Grade]:
    """Return the grade of each controller that can be given one, by the controller's number."""
    if not options.rubric or obstacle_in_the_run(setup, options.rubric):
        return {}
    return {row.number: _grade(row, setup, options) for row in standings if not _obstacle(row, setup, options)}


def refuse_ungraded(setup: Setup, rows: Sequence[Standing], options: Options) -> None:
    """Raise InputError, with the reason, unless the controller of each of these rows can be given a mark."""
    if obstacle := obstacle_in_the_run(setup, options.rubric):
        raise InputError(obstacle)
    lines = []
    for row in rows:
        if obstacle := _obstacle(row, setup, options):
            lines.append(one_line(f"  {row.controller.label}: {obstacle}"))
    if not lines:
        return
    listed = lines[:_MOST_PEOPLE_LISTED]
    if len(lines) > len(listed):
        listed.append(f"  and {len(lines) - len(listed):,} more")
    if any(row.controller.lacks_a_tool for row in rows):
        listed.append("To give 0 instead, put `problem: WHY` in that person's manifest, and update.")
    raise InputError("\n".join(["no marks can be given yet:", *listed]))


def entrants_among(standings: Sequence[Standing]) -> list[Standing]:
    """Return the rows of the people who are graded, which leaves out earlier versions and bundled controllers.

    If all the controllers are bundled ones, those are returned.
    """
    current = [row for row in standings if not row.controller.age]
    return [row for row in current if not row.controller.is_bundled] or current


def obstacle_in_the_run(setup: Setup, rubric: Rubric) -> str:
    """Return why this rubric can give nobody a mark for this run, or an empty string if it can."""
    if unplayed := unplayed_suite(setup, rubric):
        return f"{unplayed}; name only those"
    if setup.games < setup.layout_count * setup.repeat:
        return "marks need a whole run, and this is only a part; `merge` its shards, or leave out --shard and --only"
    return ""


def unplayed_suite(setup: Setup, rubric: Rubric) -> str:
    """Return a message if the rubric names a suite that the run does not have, and otherwise an empty string."""
    for entry in rubric:
        if not _suite_named(entry.suite, setup):
            return one_line(
                f"the rubric names {quoted(entry.suite)}, and the run's suites are {', '.join(setup.suites)}"
            )
    return ""


def _obstacle(row: Standing, setup: Setup, options: Options) -> str:
    """Return why one controller cannot be given a mark yet, and how to go on, or an empty string if it can."""
    controller = row.controller
    if controller.load_error and controller.lacks_a_tool:
        reason = controller.load_reason.partition("\n")[0]
        return f"{reason}, and play again with --update"
    games = row.tally.total.games
    is_broken = controller.load_error and not games
    if games < setup.games and not is_broken:
        return f"unfinished, with {count(setup.games - games, 'game')} not played; play the rest with --update"
    if options.late_penalty and controller.person and controller.person.late is None:
        return "an earlier release did not record lateness; `collect` again and --update, or give --late-penalty 0"
    return ""


def _suite_named(name: str, setup: Setup) -> str | None:
    """Return the run's suite of this name. Letter case may differ, if only one suite fits."""
    if name in setup.suites:
        return name
    alike = [suite for suite in setup.suites if suite.casefold() == name.casefold()]
    return alike[0] if len(alike) == 1 else None


def _grade(row: Standing, setup: Setup, options: Options) -> Grade:
    person = row.controller.person or Person()
    parts = []
    total = 0.0
    for entry in options.rubric:
        suite = _suite_named(entry.suite, setup)
        assert suite is not None
        games = row.tally.each_suite()[suite]
        points = entry.earned_by(games.judged_rate)
        total += points
        parts.append(Part(entry._replace(suite=suite), games, round(points, _DECIMALS)))
    penalty = options.late_penalty if person.late else 0.0
    score = round(total * (1 - penalty), _DECIMALS)
    return Grade(
        name=row.controller.label,
        person=person,
        parts=parts,
        late_penalty=penalty,
        late_points=round(round(total, _DECIMALS) - score, _DECIMALS),
        score=score,
        max_score=round(sum(entry.points for entry in options.rubric), _DECIMALS),
        reason=row.controller.load_reason.partition("\n")[0],
    )
