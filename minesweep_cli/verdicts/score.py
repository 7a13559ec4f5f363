"""Adds up a controller's figures, such as its win rate and its times, over any set of games."""

from array import array
from bisect import bisect_right
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import accumulate
from math import ceil, exp, log
from typing import NamedTuple

from minesweep_cli.game.outcome import OUTCOMES, Outcome
from minesweep_cli.game.record import GameRecord
from minesweep_cli.layouts.copies import Copies
from minesweep_cli.stats.luck import Mean
from minesweep_cli.stats.paired import wilson

# Times are counted in bins on a logarithmic scale. With this many to a factor of e, each is 0.2% wide.
BINS_PER_E = 500
# The share of a board that a game cleared is multiplied by this, and summed as an integer. The sum is then the same in
# any order of games.
_PARTS = 2**50


class Blunders(NamedTuple):
    """Counts a controller's blunders, and the moves that could not be judged, for the check `--max-blunders`."""

    made: int
    # This counts moves past the solver's budget, faults, and resignations while a cell was provably safe.
    unjudged: int


@dataclass(frozen=True, kw_only=True, slots=True)
class Score:
    """A controller's figures on some set of games, such as a whole run, a suite or a layout."""

    games: int
    wins: int
    outcomes: Mapping[Outcome, int]  # This counts the games of each outcome that occurred.
    boards: int  # This counts the different boards. Repeats and copies of a board count once.
    win_rate: float  # Every board has the same weight in this, however many copies it has.
    has_copies: bool
    seconds: float
    mean_won_seconds: float | None  # This is the mean time of the won games, or None if no game was won.
    mean_moves: float
    mean_cleared: float
    time_bins: Sequence[int]  # These are the bins of `time_bin` that hold won games, in ascending order.
    wins_by_bin: Sequence[int]  # This counts the won games in each of those bins.
    replayed: int  # This counts the games that were played again after a fault of the machine.
    withdrawn_from: tuple[str, ...]  # The controller was withdrawn from these suites. They are sorted by name.
    adjusted: Mean | None = None  # With `--adjust-luck`, this is the mean score of its boards with luck taken out.
    is_too_lucky: bool = False  # The controller survived far more guesses than chance allows.
    blunders: Blunders | None = None

    @property
    def interval(self) -> tuple[float, float]:
        """Return the 95% interval of the win rate."""
        return wilson(self.win_rate, self.boards)

    @property
    def judged_rate(self) -> float:
        """Return the win rate that is used for ranking and for checks such as `--min-win-rate`.

        It is adjusted for luck if the user asked for that.
        """
        return max(0.0, self.adjusted.value) if self.adjusted else self.win_rate

    @property
    def judged_interval(self) -> tuple[float, float]:
        return self.adjusted.interval(0.0) if self.adjusted else self.interval

    @property
    def mean_seconds(self) -> float:
        return self.seconds / (self.games or 1)

    def reaches(self, min_win_rate: float | None) -> bool:
        return min_win_rate is None or self.judged_rate >= min_win_rate

    def won_seconds(self, quantile: float) -> float | None:
        """Return a quantile of the times of won games, or None if no game was won.

        Lost games are left out because they are short, and would make the controller look quicker than it is.
        """
        if not self.wins:
            return None
        place = quantile * (self.wins - 1)
        below, above = self._nth_time(int(place)), self._nth_time(ceil(place))
        return below + (above - below) * (place % 1)

    def _nth_time(self, quicker_wins: int) -> float:
        """Return the time of one won game, chosen by its rank in speed. `quicker_wins` is 0 for the quickest win."""
        place = bisect_right(list(accumulate(self.wins_by_bin)), quicker_wins)
        return exp(self.time_bins[place] / BINS_PER_E)


class ScoreKeeper:
    """Adds up games in any order, without keeping them, and then gives their `Score`."""

    def __init__(self, repeat: int, copies: Copies) -> None:
        self._repeat = repeat
        self._copies = copies
        self._outcomes = Counter[Outcome]()
        self._won_times = Counter[int]()
        self._moves = 0
        self._seconds = 0.0
        self._won_seconds = 0.0
        self._cleared_parts = 0
        self._replayed = 0
        self._withdrawn_from: set[str] = set()
        # These count the games and the wins on each board that has copies, by the first index of that board.
        self._copied_games = Counter[int]()
        self._copied_wins = Counter[int]()

    def add(self, records: Sequence[GameRecord]) -> None:
        # Every game of every run passes through here, and one comprehension for each sum is quicker than one loop.
        self._outcomes.update([record.outcome for record in records])
        won_times = [record.seconds for record in records if record.outcome == "won"]
        self._won_times.update(map(time_bin, won_times))
        self._won_seconds += sum(won_times)
        self._moves += sum([record.moves for record in records])
        self._seconds += sum([record.seconds for record in records])
        self._cleared_parts += sum([round(record.cleared * _PARTS) for record in records])
        self._replayed += len([record for record in records if record.replays])
        if self._outcomes["timeout"]:
            self._withdrawn_from.update(record.suite for record in records if record.withdrawn)
        if self._copies:
            for record in records:
                if record.layout_index in self._copies:
                    self._add_copied(record)

    def score(self) -> Score:
        games = self._outcomes.total()
        wins = self._outcomes["won"]
        games_on_single_boards = games - self._copied_games.total()
        time_bins = sorted(self._won_times)
        return Score(
            games=games,
            wins=wins,
            outcomes={outcome: self._outcomes[outcome] for outcome in OUTCOMES if self._outcomes[outcome]},
            boards=ceil(games_on_single_boards / self._repeat) + len(self._copied_games),
            win_rate=self._win_rate(),
            has_copies=bool(self._copied_games),
            seconds=self._seconds,
            mean_won_seconds=self._won_seconds / wins if wins else None,
            mean_moves=self._moves / (games or 1),
            mean_cleared=self._cleared_parts / _PARTS / (games or 1),
            time_bins=array("i", time_bins),
            wins_by_bin=array("I", [self._won_times[each] for each in time_bins]),
            replayed=self._replayed,
            withdrawn_from=tuple(sorted(self._withdrawn_from)),
        )

    def _add_copied(self, record: GameRecord) -> None:
        board = self._copies.first_like(record.layout_index)
        self._copied_games[board] += 1
        if record.outcome == "won":
            self._copied_wins[board] += 1

    def _win_rate(self) -> float:
        """Return the mean of the boards' own win rates."""
        games, wins = self._outcomes.total(), self._outcomes["won"]
        if not self._copied_games:
            return wins / (games or 1)
        from fractions import Fraction  # Exact sums keep equal rates equal. Other runs are spared this import.

        boards = Fraction(games - self._copied_games.total(), self._repeat) + len(self._copied_games)
        sum_of_rates = Fraction(wins - self._copied_wins.total(), self._repeat)
        # Fractions are slow, so the boards that have the same wins and games are added at once.
        results = Counter((self._copied_wins[board], played) for board, played in self._copied_games.items())
        for (won, played), boards_alike in results.items():
            sum_of_rates += Fraction(won * boards_alike, played)
        return float(sum_of_rates / boards)


def time_bin(seconds: float) -> int:
    """Return the number of the histogram bin that a game's time falls into. The bins are on a logarithmic scale."""
    return round(log(seconds + 1e-9) * BINS_PER_E)
