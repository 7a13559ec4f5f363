"""Defines `Report`, which holds everything that any output format shows about a run.

A report is made from a store, and is never changed afterwards.
"""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from minesweep_cli.game.record import GameRecord
from minesweep_cli.options import Options, RankBy
from minesweep_cli.results.setup import Setup
from minesweep_cli.results.store import Store
from minesweep_cli.stats.pairings import NO_RIVALS
from minesweep_cli.verdicts.blunders import with_blunders
from minesweep_cli.verdicts.field import Field, field_of
from minesweep_cli.verdicts.games import GameSource
from minesweep_cli.verdicts.gates import GateFinding, Gates, failures_among
from minesweep_cli.verdicts.grades import Grade, grades_of
from minesweep_cli.verdicts.progress import Track, untracked
from minesweep_cli.verdicts.ranking import Standing, rank
from minesweep_cli.verdicts.tally import Tally, tally_games


@dataclass(frozen=True, kw_only=True)
class Report:
    """Holds a run's leaderboards and other figures, and gives access to its individual games."""

    setup: Setup
    standings: Sequence[Standing]  # These are the rows of the leaderboard, from first to last.
    suite_standings: Mapping[str, Sequence[Standing]]  # If the run has several suites, each has a leaderboard here.
    histories: Sequence[Sequence[Standing]]  # Each lists the shown versions of one controller, the newest first.
    source: GameSource
    gates: Gates
    per_suite: bool  # The user asked for each controller's figures in each suite.
    grades: Mapping[int, Grade]  # With a rubric, this holds the grade of each controller that can be given one.
    alone_among: int = 0  # In one controller's own report, this counts the controllers among which it is ranked.
    field: Field | None = None  # In one controller's own report, this holds the best and median figures of everyone.

    @property
    def own_grade(self) -> Grade | None:
        """Return the grade of the report's only controller. A report of several controllers shows nobody's grade."""
        return self.grades.get(self.standings[0].number) if len(self.standings) == 1 else None

    @property
    def current(self) -> list[Standing]:
        """Return the rows of the leaderboard, leaving out the rows of controllers' earlier versions."""
        return [row for row in self.standings if not row.controller.age]

    @cached_property
    def has_rivals(self) -> bool:
        """Tell whether the report ranks a controller among others. Its own earlier versions are not rivals."""
        ranked = self.setup.controllers if self.alone_among else [row.controller for row in self.standings]
        return any(controller.name != ranked[0].name for controller in ranked)

    @property
    def unplayed(self) -> int:
        """Return the total number of planned games that the current versions of the controllers have not played."""
        return sum(row.missing for row in self.current)

    @property
    def layout_count(self) -> int:
        """Return how many layouts each controller was to play."""
        games = max(row.tally.total.games + row.missing for row in self.standings)
        return (games or self.setup.games) // self.setup.repeat

    @property
    def rank_by(self) -> RankBy:
        return self.standings[0].rank_by

    @property
    def is_adjusted(self) -> bool:
        """Tell whether the win rates and the ranks have luck taken out."""
        return any(row.tally.total.adjusted for row in self.standings)

    def failure(self, row: Standing) -> str:
        """Return the reasons for all the gates that a controller fails, as one text."""
        return " ".join(self.failures(row).values())

    def failures(self, row: Standing) -> dict[str, str]:
        """Return the reason for each gate that a controller fails, by the gate's name."""
        return failures_among(self.findings(row))

    def findings(self, row: Standing) -> dict[str, GateFinding]:
        """Return what each gate that is set found about a controller, by the gate's name."""
        if not self.gates.judge_scores:
            return {}
        if row.controller.age and not self.alone_among:  # An earlier version is judged only in its own report.
            return {}
        name = row.controller.label
        return self.gates.on_missing(row.missing, "game", name) or self.gates.on_score(name, row.tally.total)

    @property
    def passed(self) -> bool:
        return not any(map(self.failures, self.standings))

    def passes(self) -> list[str]:
        """Say, for each gate that every controller passes, what it found about the one that came closest to failing."""
        judged = [findings for findings in map(self.findings, self.standings) if findings]
        if not judged or any("unfinished" in findings for findings in judged):
            return []
        others = " No other controller did worse." if len(judged) > 1 else ""
        lines = []
        for gate in judged[0]:
            of_this_gate = [findings[gate] for findings in judged]
            if all(finding.passed for finding in of_this_gate):
                closest = min(of_this_gate, key=lambda finding: finding.room)
                lines.append(closest.text + others)
        return lines

    def unbeaten(self) -> list[Standing]:
        """Return the rivals over which the leader has no lead that is beyond chance. Earlier versions are left out."""
        leader, *others = self.current
        return [row for row in others if row.number in leader.pairings and not leader.surely_leads(row)]

    def is_behind_in(self, suite: str, row: Standing) -> bool:
        """Tell whether a controller is surely behind the leader of one of the run's suites."""
        if len(self.setup.suites) == 1:
            return row.behind_leader
        return (suite, row.number) in self._behind_in_suites

    @cached_property
    def _behind_in_suites(self) -> set[tuple[str, int]]:
        return {
            (suite, row.number) for suite, rows in self.suite_standings.items() for row in rows if row.behind_leader
        }

    @cached_property
    def field_of_everyone(self) -> Field | None:
        """Return the figures of the field. They are kept, as `--each` needs them for every controller's report."""
        return field_of(self.standings, self.grades)

    def games(self) -> Iterator[tuple[str, GameRecord]]:
        """Yield each game with its controller's label. The controllers come in the order of entry, not of rank."""
        for row in sorted(self.standings, key=lambda row: row.number):
            for record in self.source.games(row.number):
                yield row.controller.label, record


def make_report(
    store: Store, options: Options, numbers: Collection[int] | None = None, track: Track = untracked
) -> Report:
    """Return the report on the controllers with these numbers, or by default on all the current ones in the store."""
    setup = store.setup
    shown = _shown(setup, setup.current if numbers is None else numbers, history=options.history)
    tallies = {number: tally_games(store, number, has_rivals=len(shown) > 1) for number in shown}
    games = sum(tally.total.games for tally in tallies.values())
    if options.max_blunders is not None:
        with track(games, "games judged") as advance:
            for number, tally in tallies.items():
                tallies[number] = replace(tally, total=with_blunders(tally.total, store, number, advance))
    if options.adjust_luck:
        from minesweep_cli.verdicts import luck  # Other runs never load the solver.

        luck.refuse_unless_uniform(setup, store.path)
        with track(games, "games adjusted") as advance:
            tallies = {number: luck.with_luck_out(tally, store, number, advance) for number, tally in tallies.items()}
    rank_by = options.rank_by or setup.settings["rank_by"] or "median"
    standings = rank(setup, tallies, _planned_games(setup, shown), rank_by)
    return Report(
        setup=setup,
        standings=standings,
        suite_standings=_rank_each_suite(setup, tallies, rank_by),
        histories=_histories(standings),
        source=GameSource(store),
        gates=Gates.of(options),
        per_suite=options.per_suite,
        grades=grades_of(setup, standings, options),
    )


def options_to_rank(setup: Setup, number: int | None, options: Options) -> Options:
    """Return the options for a report that is to be cut down to the controller with this number, if there is one.

    An earlier version is ranked among all versions, so its report needs `--history`.
    """
    if number is None or number in setup.current:
        return options
    return replace(options, history=True)


def only_controller(report: Report, number: int) -> Report:
    """Return the report cut down to one controller. It still shows that controller's ranks, but names no rival."""
    controller = report.setup.controllers[number]
    suite_standings = {suite: _own_row(rows, number) for suite, rows in report.suite_standings.items()}
    return replace(
        report,
        standings=_own_row(report.standings, number),
        suite_standings={suite: rows for suite, rows in suite_standings.items() if rows},
        histories=[versions for versions in report.histories if versions[0].controller.name == controller.name],
        alone_among=len(report.standings if controller.age else report.current),
        field=report.field_of_everyone,
    )


def in_order_of_versions(report: Report) -> Report:
    """If the report is of one controller, return it with the versions listed from the newest, and not by rank."""
    if report.has_rivals:
        return report

    def by_age(standings: Sequence[Standing]) -> list[Standing]:
        return sorted(standings, key=lambda row: row.controller.age)

    suite_standings = {suite: by_age(rows) for suite, rows in report.suite_standings.items()}
    return replace(report, standings=by_age(report.standings), suite_standings=suite_standings)


def _own_row(standings: Sequence[Standing], number: int) -> list[Standing]:
    """Return a leaderboard cut down to the row of one controller. It is empty if that controller is not on it."""
    earlier_versions_ranks = [row.rank for row in standings if row.controller.age and row.rank]
    for row in standings:
        if row.number == number:
            place, behind_leader = row.rank, row.behind_leader
            # For a current controller, the earlier versions above it take no rank, and none of them is the leader.
            if place and not row.controller.age:
                place -= len([other for other in earlier_versions_ranks if other < place])
                leader = next(other for other in standings if not other.controller.age)
                behind_leader = leader.surely_leads(row)
            return [row._replace(rank=place, behind_leader=behind_leader, pairings=NO_RIVALS)]
    return []


def _shown(setup: Setup, numbers: Collection[int], *, history: bool) -> list[int]:
    """Return the numbers of the controllers that the report shows, in ascending order.

    These are the given `numbers` and, with `history`, the numbers of those controllers' earlier versions too.
    """
    if not history:
        return sorted(numbers)
    names = {setup.controllers[number].name for number in numbers}
    return [number for number, controller in enumerate(setup.controllers) if controller.name in names]


def _planned_games(setup: Setup, shown: Sequence[int]) -> int:
    """Return how many games a controller must play to count as finished.

    If sequential tests stopped all the shown controllers early, this is the most games that any of them had by then.
    """
    current = [setup.controllers[number] for number in shown if not setup.controllers[number].age]
    return max(controller.ended_at or setup.games for controller in current)


def _rank_each_suite(setup: Setup, tallies: Mapping[int, Tally], rank_by: RankBy) -> dict[str, list[Standing]]:
    """Return a leaderboard for each suite, which ranks the controllers that have played in that suite.

    The result is empty if the run has only one suite.
    """
    if len(setup.suites) == 1:
        return {}
    leaderboards, planned = {}, setup.suite_games
    for suite in setup.suites:
        in_suite = {number: tally.of_suite(suite) for number, tally in tallies.items() if tally.by_suite[suite].games}
        if in_suite:
            most_played = max(tally.total.games for tally in in_suite.values())
            leaderboards[suite] = rank(setup, in_suite, planned.get(suite) or most_played, rank_by)
    return leaderboards


def _histories(standings: Sequence[Standing]) -> list[list[Standing]]:
    versions: dict[str, list[Standing]] = {}
    for row in standings:
        versions.setdefault(row.controller.name, []).append(row)
    return [sorted(rows, key=lambda row: row.controller.age) for rows in versions.values() if len(rows) > 1]
