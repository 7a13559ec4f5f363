"""Ranks the controllers of a run."""

from bisect import insort
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cmp_to_key
from itertools import zip_longest
from math import inf
from typing import Literal, NamedTuple

from minesweep_cli.game.record import GameRecord
from minesweep_cli.results.gates import Gates
from minesweep_cli.results.hiding import without_paths
from minesweep_cli.results.setup import Setup, StoredController
from minesweep_cli.results.store import Store
from minesweep_cli.results.tally import Tally
from minesweep_cli.stats.paired import PairedTest
from minesweep_cli.stats.standings import Pairings, adjust_pairings, pair_all, real_leads, time_lead

Lead = Literal["wins", "time"]


class Standing(NamedTuple):
    rank: int | None  # This is None if it has finished no layout, and others have.
    number: int  # its place in `Setup.controllers`
    controller: StoredController
    tally: Tally
    missing: int  # the games that were planned for it and are not there
    pairings: dict[int, PairedTest]  # by each rival's number; this controller is the first of each
    beats: set[int]  # the rivals whom it leads by more than chance, with all pairs tested at once
    has_next: bool  # whether a ranked controller with games follows it
    lead: Lead | None  # what puts it ahead of that one, beyond chance

    @property
    def undecided(self) -> bool:
        return self.has_next and not self.lead

    @property
    def too_close_in_wins(self) -> bool:
        return self.has_next and self.lead != "wins"


class Results(NamedTuple):
    setup: Setup
    standings: list[Standing]
    store: Store | None  # there when single games are wanted
    gates: Gates = Gates()
    hides_boards: bool = False
    per_suite: bool = False
    alone_among: int = 0  # for one controller's own report: how many there are in all
    # What is worked out with all controllers in view, where that was done before all but one were dropped.
    known_suites: "dict[str, list[Standing]] | None" = None
    known_versions: "list[Standing] | None" = None

    @property
    def current(self) -> list[Standing]:
        """Without earlier versions."""
        return [row for row in self.standings if not row.controller.age]

    @property
    def unplayed(self) -> int:
        return sum(row.missing for row in self.current)

    @property
    def layouts(self) -> int:
        games = max(row.tally.total.games + row.missing for row in self.standings)
        return (games or self.setup.games) // self.setup.repeat

    @property
    def is_adjusted(self) -> bool:
        return any(row.tally.total.adjusted for row in self.standings)

    def adjusted(self, progress: Callable[[int], None]) -> "Results":
        """For luck, and ranked anew."""
        from minesweep_cli.results import adjusting  # other runs never load the solver

        assert self.store
        adjusting.refuse_unless_uniform(self.store.is_uniform(), self.store.path or "this run")
        tallies = {row.number: row.tally for row in sorted(self.standings, key=lambda row: row.number)}
        for number, tally in tallies.items():
            scores, suites, luck = adjusting.adjust(self.store, number, progress)
            tally.adjust(scores, suites)
            tally.total.is_too_lucky = luck.is_beyond_chance
        return self._replace(standings=rank(self.setup, tallies))

    def without_boards(self) -> "Results":
        """From now on its store and its tallies hide them too."""
        if self.store:
            self.store.hides_boards = True
        rows = []
        for row in self.standings:
            row.tally.hide_boards()
            rows.append(
                row._replace(controller=row.controller._replace(load_error=without_paths(row.controller.load_error)))
            )
        return self._replace(standings=rows, hides_boards=True)

    def only(self, number: int) -> "Results":
        """One controller's own report. It keeps its rank, and learns no other name."""

        name, age = self.setup.controllers[number].name, self.setup.controllers[number].age

        def its_own(rows: list[Standing]) -> list[Standing]:
            """Earlier versions take no place from it."""
            own = []
            for at, row in enumerate(rows):
                if row.number == number:
                    earlier = sum(bool(each.controller.age and each.rank) for each in rows[:at] if not age)
                    own.append(row._replace(rank=row.rank and row.rank - earlier, pairings={}, beats=set()))
            return own

        return self._replace(
            standings=its_own(self.standings),
            alone_among=len(self.standings if age else self.current),
            known_suites={suite: own for suite, rows in self.by_suite().items() if (own := its_own(rows))},
            known_versions=[row for row in self.standings if row.controller.name == name],
        )

    def failure(self, row: Standing) -> str:
        return " ".join(self.failures(row).values())

    def failures(self, row: Standing) -> dict[str, str]:
        """By gate, the reason for each that a controller fails. An earlier version is judged only when shown alone."""
        gates, name, score = self.gates, row.controller.label, row.tally.total
        if (gates.min_win_rate is None and gates.max_blunders is None) or (row.controller.age and not self.alone_among):
            return {}
        if unfinished := gates.unfinished(row.missing, "game", name):
            return {"unfinished": unfinished}
        reasons = {
            "min_win_rate": gates.too_few_wins(name, score),
            "max_blunders": gates.too_many_blunders(name, score),
        }
        return {gate: reason for gate, reason in reasons.items() if reason}

    def by_suite(self) -> dict[str, list[Standing]]:
        """Each of several suites, with a ranking of its own of those who played in it."""
        if self.known_suites is not None:
            return self.known_suites
        suites, planned = {}, self.setup.suite_games
        rows = sorted(self.standings, key=lambda row: row.number)
        controllers = [each._replace(ended_at=None) for each in self.setup.controllers]
        for suite in self.setup.suites if len(self.setup.suites) > 1 else ():
            if tallies := {row.number: row.tally.of_suite(suite) for row in rows if row.tally.by_suite[suite].games}:
                games = planned.get(suite) or max(tally.total.games for tally in tallies.values())
                suites[suite] = rank(self.setup._replace(games=games, controllers=controllers), tallies)
        return suites

    def histories(self) -> list[list[Standing]]:
        """For each controller that is shown in several versions, those, newest first."""
        versions: dict[str, list[Standing]] = {}
        for row in self.known_versions or self.standings:
            versions.setdefault(row.controller.name, []).append(row)
        return [sorted(rows, key=lambda row: row.controller.age) for rows in versions.values() if len(rows) > 1]

    def unbeaten(self) -> list[Standing]:
        """Those whom the first does not lead beyond chance: not in wins, nor in time where wins are equal."""
        first, *others = self.current
        return [
            row
            for row in others
            if row.number in first.pairings and row.number not in first.beats
            if row.tally.total.judged_rate != first.tally.total.judged_rate
            or time_lead(first.tally.times_against(row.tally)) <= 0
        ]

    def games(self) -> Iterator[tuple[str, GameRecord]]:
        """By controller as they were entered, which no timing can change, then in layout order."""
        assert self.store
        for row in sorted(self.standings, key=lambda row: row.number):
            for record in self.store.games(row.number):
                yield row.controller.label, record


def rank(setup: Setup, tallies: Mapping[int, Tally]) -> list[Standing]:
    """Rank by win rate, and then by time, since good controllers all win where no guess is needed.

    A controller that lacks layouts is set against each of the others on the layouts that both have played.
    """
    layouts = {number: tally.layouts_by_win_rate() for number, tally in tallies.items() if tally.total.games}
    broken = [number for number in tallies if setup.controllers[number].load_error and number not in layouts]
    ranked = [number for number in layouts if layouts[number]] or [each for each in tallies if each not in broken]
    pairings = pair_all({number: layouts[number] for number in ranked if number in layouts})
    if any(tallies[number].adjusted is not None for number in pairings):
        adjust_pairings(pairings, {number: tallies[number].adjusted_by_board() for number in pairings})
    current = [number for number in tallies if not setup.controllers[number].age]
    planned = max(map(setup.planned, current or tallies))
    order, quicker = _Ranking(tallies, pairings, planned).ordered(ranked)
    leads = real_leads(pairings)

    def standing(number: int, place: int | None, below: int | None = None) -> Standing:
        controller, rivals = setup.controllers[number], pairings.get(number, {})
        return Standing(
            rank=place,
            number=number,
            controller=controller,
            tally=tallies[number],
            missing=0 if number in broken else max(0, planned - tallies[number].total.games),
            pairings=rivals,
            beats={rival for rival in rivals if (number, rival) in leads},
            has_next=below in rivals,
            lead="wins" if (number, below) in leads else "time" if (number, below) in quicker else None,
        )

    return [
        *(standing(number, place, below) for place, (number, below) in enumerate(zip_longest(order, order[1:]), 1)),
        *(standing(number, None) for number in tallies if number not in order and number not in broken),
        *(standing(number, place) for place, number in enumerate(broken, len(tallies) - len(broken) + 1)),
    ]


def load(store: Store, *, history: bool = False) -> Results:
    numbers = range(len(store.setup.controllers)) if history else store.setup.current
    tallies = {number: Tally(store.setup, has_rivals=len(numbers) > 1) for number in numbers}
    for number, tally in tallies.items():
        for records in store.chunks(number):
            tally.add(records)
    return Results(store.setup, rank(store.setup, tallies), store)


class _Ranking:
    """Puts controllers in order, whether or not they have played the same layouts."""

    def __init__(self, tallies: Mapping[int, Tally], pairings: Pairings, planned: int) -> None:
        self._tallies, self._pairings = tallies, pairings
        # These are the win rates of those who have played exactly the planned games, and so the same layouts.
        self._rates = {n: tally.total.judged_rate for n, tally in tallies.items() if tally.total.games == planned}

    def ordered(self, numbers: Sequence[int]) -> tuple[list[int], set[tuple[int, int]]]:
        """Return the numbers from first to last, and each pair (quicker, slower) that time was found to set apart."""
        order = [number for number in numbers if number in self._rates]
        order.sort(key=lambda number: (-self._rates[number], self._tallies[number].total.won_seconds(0.5) or inf))
        # The others are fitted in one by one, so that one with few games does not disturb the order of the rest.
        others = [number for number in numbers if number not in self._rates]
        for number in sorted(others, key=lambda number: -self._tallies[number].total.games):
            insort(order, number, key=cmp_to_key(self._compare))
        return order, self._move_the_quicker_up(order)

    def _compare(self, first: int, second: int) -> int:
        """Return -1 if the first is ahead on the layouts that both have played, 1 if the second is, and else 0."""
        lead = self._lead_in_wins(first, second)
        if not lead:
            lead = sum(log_ratio for log_ratio, _, _ in self._tallies[first].times_against(self._tallies[second]))
        return (lead < 0) - (lead > 0)

    def _lead_in_wins(self, first: int, second: int) -> float:
        if first in self._rates and second in self._rates:
            return self._rates[first] - self._rates[second]
        paired = self._pairings.get(first, {}).get(second)
        return -round(paired.difference, 12) if paired else 0.0

    def _move_the_quicker_up(self, order: list[int]) -> set[tuple[int, int]]:
        """Among equal win rates, move up each one that is shown to be quicker, and return those pairs.

        The medians that gave `order` are over each one's own wins, which may be other layouts than its neighbour's.
        """
        quicker = set()
        for start in range(1, len(order)):
            for at in range(start, 0, -1):
                above, below = order[at - 1 : at + 1]
                if self._lead_in_wins(above, below):
                    break
                if lead := time_lead(self._tallies[above].times_against(self._tallies[below])):
                    quicker.add((above, below) if lead > 0 else (below, above))
                if lead >= 0:
                    break
                order[at - 1 : at + 1] = below, above
        return quicker
