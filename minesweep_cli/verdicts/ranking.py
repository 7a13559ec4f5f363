"""Ranks controllers by their tallies, and tests which leads are more than chance."""

from bisect import insort
from collections.abc import Mapping, Sequence
from functools import cmp_to_key
from itertools import pairwise, zip_longest
from math import inf
from typing import Literal, NamedTuple

from minesweep_cli.options import RankBy
from minesweep_cli.results.setup import Setup
from minesweep_cli.results.stored_controller import StoredController
from minesweep_cli.stats.pairings import Pairings, Rivals
from minesweep_cli.stats.standings import time_lead
from minesweep_cli.verdicts.tally import Tally

Lead = Literal["wins", "time"]


class Standing(NamedTuple):
    """One row of a leaderboard."""

    rank: int | None  # This is None if the controller has finished no layout, and others have.
    number: int  # This is the controller's place in `Setup.controllers`.
    controller: StoredController
    tally: Tally
    missing: int  # This counts the games that were planned for the controller and are not there.
    pairings: Rivals
    has_next: bool  # A ranked controller that has games follows this one.
    lead: Lead | None  # This says what puts the controller ahead of that next one, if anything does beyond chance.
    rank_by: RankBy
    behind_leader: bool = False  # The first row leads this controller by more than chance.

    def surely_leads(self, rival: "Standing") -> bool:
        """Tell whether this controller leads the rival by more than chance.

        A lead in wins always counts. A lead in time counts only if the two win rates are equal.
        """
        if rival.number not in self.pairings:
            return False
        if self.pairings.is_beaten(rival.number):
            return True
        has_equal_wins = rival.tally.total.judged_rate == self.tally.total.judged_rate
        return has_equal_wins and time_lead(self.tally.times_against(rival.tally)) > 0

    @property
    def ranked_seconds(self) -> float | None:
        """Return the mean or the median time of the won games, whichever of the two the leaderboard is ranked by."""
        score = self.tally.total
        return score.mean_won_seconds if self.rank_by == "mean" else score.won_seconds(0.5)

    @property
    def undecided(self) -> bool:
        """Tell whether this controller's lead over the next row may be due to chance, both in wins and in time."""
        return self.has_next and not self.lead

    @property
    def too_close_in_wins(self) -> bool:
        return self.has_next and self.lead != "wins"


def rank(setup: Setup, tallies: Mapping[int, Tally], planned: int, rank_by: RankBy) -> list[Standing]:
    """Return the leaderboard, with the controllers ranked by win rate and then by time.

    Time is needed to break ties, because all good controllers win every board that needs no guess.

    Each controller should have played `planned` games. A controller with fewer games is compared with each rival on the
    layouts that both have played. Controllers that finished no layout are listed next, without a rank, and controllers
    that did not load share the last rank.
    """
    boards = {}
    for number, tally in tallies.items():
        if tally.layouts and (finished := tally.layouts.boards_by_win_rate()):
            boards[number] = finished
    playing = {number for number, tally in tallies.items() if tally.total.games}
    broken = [number for number in tallies if setup.controllers[number].load_error and number not in playing]
    # A controller without rivals, or one of a field in which nobody has finished a layout, still gets a rank.
    ranked = list(boards) or [number for number in tallies if number not in broken]
    unranked = [number for number in tallies if number not in ranked and number not in broken]

    paired = {number: boards.get(number, {}) for number in ranked if number in playing}
    adjusted = {number: scores for number in paired if (scores := tallies[number].adjusted)}
    pairings = Pairings(paired, adjusted)
    ordering = _Ordering(tallies, pairings, planned)
    order = ordering.by_wins_and_mean(ranked) if rank_by == "mean" else ordering.by_wins_and_median(ranked)

    def standing(number: int, place: int | None, below: int | None = None) -> Standing:
        rivals = Rivals(pairings, number)
        lead: Lead | None = None
        if below is not None and rivals.is_beaten(below):
            lead = "wins"
        elif (number, below) in ordering.leads_in_time:
            lead = "time"
        return Standing(
            rank=place,
            number=number,
            controller=setup.controllers[number],
            tally=tallies[number],
            missing=0 if number in broken else max(0, planned - tallies[number].total.games),
            pairings=rivals,
            has_next=below in rivals,
            lead=lead,
            rank_by=rank_by,
        )

    standings: list[Standing] = []
    for place, (number, below) in enumerate(zip_longest(order, order[1:]), 1):
        is_tied = standings and _are_tied(standings[-1].tally, tallies[number], rank_by)
        standings.append(standing(number, standings[-1].rank if is_tied else place, below))
    for number in unranked:
        standings.append(standing(number, None))
    last_place = len(standings) + 1
    for number in broken:
        standings.append(standing(number, last_place))
    return [row._replace(behind_leader=standings[0].surely_leads(row)) for row in standings]


def _are_tied(first: Tally, second: Tally, rank_by: RankBy) -> bool:
    """Tell whether two neighbours share a rank. Under either rule, those who have won nothing do."""
    if rank_by == "mean":
        return _mean_key(first) == _mean_key(second)
    has_a_win = first.total.wins or second.total.wins
    return not has_a_win and first.total.judged_rate == second.total.judged_rate


def _mean_key(tally: Tally) -> tuple[float, float]:
    """Return the sort key for `--rank-by mean`: the most wins first, and then the lowest mean time of won games."""
    score = tally.total
    wins = score.judged_rate * score.games if score.adjusted else score.wins
    return -wins, inf if score.mean_won_seconds is None else score.mean_won_seconds


class _Ordering:
    """Puts controllers in order, whether or not they have played the same layouts."""

    def __init__(self, tallies: Mapping[int, Tally], pairings: Pairings, planned: int) -> None:
        self._tallies = tallies
        self._pairings = pairings
        # These are the win rates of the controllers that have played all planned games, and so the same layouts.
        self._rates = {n: tally.total.judged_rate for n, tally in tallies.items() if tally.total.games == planned}
        # Each pair is a controller, and one that is shown to be slower.
        self.leads_in_time: set[tuple[int, int]] = set()

    def by_wins_and_mean(self, numbers: Sequence[int]) -> list[int]:
        """Return the controllers' numbers from first to last, and fill `leads_in_time`. No test changes the order."""
        order = sorted(numbers, key=lambda number: _mean_key(self._tallies[number]))
        for above, below in pairwise(order):
            is_quicker = time_lead(self._tallies[above].times_against(self._tallies[below])) > 0
            if is_quicker and not self._lead_in_wins(above, below):
                self.leads_in_time.add((above, below))
        return order

    def by_wins_and_median(self, numbers: Sequence[int]) -> list[int]:
        """Return the controllers' numbers from first to last, and fill `leads_in_time`."""
        order = [number for number in numbers if number in self._rates]
        order.sort(key=lambda number: (-self._rates[number], self._tallies[number].total.won_seconds(0.5) or inf))
        # Controllers that lack some games are inserted one by one, so that one with few games does not disturb the
        # order of the rest.
        others = [number for number in numbers if number not in self._rates]
        for number in sorted(others, key=lambda number: -self._tallies[number].total.games):
            insort(order, number, key=cmp_to_key(self._compare))
        self._move_the_quicker_up(order)
        return order

    def _compare(self, first: int, second: int) -> int:
        """Compare two controllers on the layouts that both have played, by wins and then by time.

        Return -1 if `first` is ahead, 1 if `second` is ahead, and 0 if they are level.
        """
        lead = self._lead_in_wins(first, second)
        if not lead:
            lead = sum(log_ratio for log_ratio, _, _ in self._tallies[first].times_against(self._tallies[second]))
        if not lead:
            return 0
        return -1 if lead > 0 else 1

    def _lead_in_wins(self, first: int, second: int) -> float:
        if first in self._rates and second in self._rates:
            return self._rates[first] - self._rates[second]
        paired = Rivals(self._pairings, first).get(second)
        return -round(paired.difference, 12) if paired else 0.0

    def _move_the_quicker_up(self, order: list[int]) -> None:
        """Among equal win rates, move each controller up past those that a test shows to be slower.

        `order` was sorted by each controller's median time on its own wins. That can mislead, since two controllers may
        have won different layouts.
        """
        for start in range(1, len(order)):
            for place in range(start, 0, -1):
                above, below = order[place - 1], order[place]
                if self._lead_in_wins(above, below):
                    break
                lead = time_lead(self._tallies[above].times_against(self._tallies[below]))
                if lead > 0:
                    self.leads_in_time.add((above, below))
                if lead >= 0:
                    break
                self.leads_in_time.add((below, above))
                order[place - 1], order[place] = below, above
