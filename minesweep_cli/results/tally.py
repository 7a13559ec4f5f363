"""Sums up a controller's games as they come, in any order, without keeping them."""

from array import array
from collections import Counter, defaultdict
from collections.abc import Iterable
from copy import copy
from dataclasses import dataclass, field
from math import ceil, exp, log
from typing import NamedTuple

from minesweep_cli.game.record import OUTCOMES, GameRecord, Outcome, machine_of, run_of
from minesweep_cli.layouts.copies import Copies
from minesweep_cli.results.faults import Faults
from minesweep_cli.results.hiding import without_its_board
from minesweep_cli.results.setup import Setup
from minesweep_cli.stats.luck import Mean
from minesweep_cli.stats.paired import wilson

FIRST_LOSSES = 5
FEW_LAYOUTS = 20  # up to this many, each has a score of its own
_PARTS = 2**50
_BINS_PER_E = 500  # a time's bin is 0.2% wide
_TIMED_LAYOUTS = 1000  # at most this many, spread through the run, serve the test of two controllers' times


class Blunders(NamedTuple):
    made: int
    unjudged: int  # moves past the solver's budget, and games that ended in a fault or gave up a safe cell


@dataclass(slots=True)
class Score:
    """A controller's results on some set of layouts."""

    repeat: int
    copies: Copies = field(default_factory=Copies)
    moves: int = 0
    ignored: int = 0
    seconds: float = 0.0
    cleared: int = 0  # in _PARTS, so that the sum is the same in any order
    counts: Counter[Outcome] = field(default_factory=Counter)
    won_times: Counter[int] = field(default_factory=Counter)
    # These count the games and the wins on each board that has copies, by the first index of that board.
    copied_games: Counter[int] = field(default_factory=Counter)
    copied_wins: Counter[int] = field(default_factory=Counter)
    replayed: int = 0  # games that were played again, through the machine's fault
    withdrawn_from: set[str] = field(default_factory=set)  # suites
    adjusted: Mean | None = None  # with --adjust-luck
    is_too_lucky: bool = False
    blunders: Blunders | None = None  # with --max-blunders

    def add(self, records: list[GameRecord]) -> None:
        self.moves += sum([record.moves for record in records])
        self.ignored += sum([record.ignored for record in records])
        self.seconds += sum([record.seconds for record in records])
        self.cleared += sum([round(record.cleared * _PARTS) for record in records])
        self.counts.update([record.outcome for record in records])
        self.won_times.update([round(log(r.seconds + 1e-9) * _BINS_PER_E) for r in records if r.outcome == "won"])
        self.replayed += len([record for record in records if record.replays])
        if self.copies:
            for record in records:
                if record.layout_index in self.copies:
                    board = self.copies.first_like(record.layout_index)
                    self.copied_games[board] += 1
                    self.copied_wins[board] += record.outcome == "won"
        if self.counts["timeout"]:
            self.withdrawn_from.update(record.suite for record in records if record.withdrawn)

    @property
    def games(self) -> int:
        return self.counts.total()

    @property
    def wins(self) -> int:
        return self.counts["won"]

    @property
    def outcomes(self) -> dict[Outcome, int]:
        return {outcome: self.counts[outcome] for outcome in OUTCOMES if self.counts[outcome]}

    @property
    def boards(self) -> int:
        """Return on how many different boards its games were played."""
        return ceil((self.games - self.copied_games.total()) / self.repeat) + len(self.copied_games)

    @property
    def win_rate(self) -> float:
        """Return the share of its games that it won. Every board has the same weight, however many copies it has."""
        if not self.copied_games:
            return self.wins / (self.games or 1)
        from fractions import Fraction  # Exact sums keep equal rates equal, and other runs need not import this.

        wins = Fraction(self.wins - self.copied_wins.total(), self.repeat)
        boards = Fraction(self.games - self.copied_games.total(), self.repeat) + len(self.copied_games)
        results = Counter((self.copied_wins[board], games) for board, games in self.copied_games.items())
        for (won, games), alike in results.items():
            wins += Fraction(won * alike, games)
        return float(wins / boards)

    @property
    def interval(self) -> tuple[float, float]:
        return wilson(self.win_rate, self.boards)

    @property
    def judged_rate(self) -> float:
        """What ranks and gates go by."""
        return max(0.0, self.adjusted.value) if self.adjusted else self.win_rate

    @property
    def judged_interval(self) -> tuple[float, float]:
        return self.adjusted.interval(0.0) if self.adjusted else self.interval

    @property
    def mean_moves(self) -> float:
        return self.moves / (self.games or 1)

    @property
    def mean_seconds(self) -> float:
        return self.seconds / (self.games or 1)

    @property
    def mean_cleared(self) -> float:
        return self.cleared / _PARTS / (self.games or 1)

    def reaches(self, min_win_rate: float | None) -> bool:
        return self.judged_rate >= (min_win_rate or 0)

    def won_seconds(self, quantile: float) -> float | None:
        """Over won games only: a lost game is short, and would flatter its controller."""
        if not self.wins:
            return None
        place = quantile * (self.wins - 1)
        below, above = self._nth_time(int(place)), self._nth_time(ceil(place))
        return below + (above - below) * (place % 1)

    def _nth_time(self, index: int) -> float:
        for time_bin in sorted(self.won_times):
            index -= self.won_times[time_bin]
            if index < 0:
                break
        return exp(time_bin / _BINS_PER_E)


class Tally:
    def __init__(self, setup: Setup, *, has_rivals: bool) -> None:
        self._setup = setup
        self.total = Score(setup.repeat, setup.copies)
        self.by_suite = {suite: Score(setup.repeat, setup.copies) for suite in setup.suites if len(setup.suites) > 1}
        self.by_layout: dict[tuple[int, str], Score] = {}
        self.first_losses: list[GameRecord] = []  # one for each layout
        self.faults = Faults()
        # For pairing, one number for each layout: its wins, plus `repeat + 1` for each game played on it.
        layouts = setup.layouts if has_rivals else 0
        self._per_layout = array("B" if setup.repeat < 15 else "I", [0]) * layouts
        self._suite_numbers = {suite: number for number, suite in enumerate(self.by_suite)}
        self._suite_of = array("B" if len(self.by_suite) < 256 else "I", [0]) * (layouts if self.by_suite else 0)
        # For every Nth layout: the sum of its won games' log times, in bins, and the batch of its first game.
        self._every = (layouts // _TIMED_LAYOUTS + 1) | 1
        self._log_times = array("q", [0]) * (layouts // self._every + 1)
        self._batches = self._log_times[:]
        self.last: GameRecord | None = None
        self.adjusted: dict[int, float] | None = None  # each layout's score, by index

    def add(self, records: list[GameRecord]) -> None:
        self.total.add(records)
        self.last = records[-1]
        for suite in {record.suite for record in records} & self.by_suite.keys():
            self.by_suite[suite].add([record for record in records if record.suite == suite])
        if self._setup.games <= FEW_LAYOUTS * self._setup.repeat:
            for record in records:
                key = record.layout_index, record.layout_name
                self.by_layout.setdefault(key, Score(self._setup.repeat, self._setup.copies)).add([record])
        if per_layout := self._per_layout:
            played = self._setup.repeat + 1
            for record in records:
                per_layout[record.layout_index] += played + (record.outcome == "won")
            for record in records if self._suite_of else ():
                self._suite_of[record.layout_index] = self._suite_numbers.get(record.suite, 0)
            self._keep_times([record for record in records if not record.layout_index % self._every])
        losses = [record for record in records if record.outcome != "won"]
        self._keep_first(losses)
        self.faults.add(losses)

    def adjust(self, scores: dict[int, float], suites: dict[int, str]) -> None:
        self.adjusted = scores
        self.total.adjusted = Mean.of(self.adjusted_by_board().values())
        for suite, score in self.by_suite.items():
            in_suite = {index: value for index, value in scores.items() if suites[index] == suite}
            score.adjusted = Mean.of(self._setup.copies.means(in_suite).values())

    def adjusted_by_board(self) -> dict[int, float]:
        return self._setup.copies.means(self.adjusted or {})

    def each_suite(self) -> dict[str, Score]:
        """Also where there is only one."""
        return self.by_suite or dict.fromkeys(self._setup.suites, self.total)

    def hide_boards(self) -> None:
        self.first_losses = list(map(without_its_board, self.first_losses))
        self.last = self.last and without_its_board(self.last)
        self.faults.hide_boards()

    def of_suite(self, suite: str) -> "Tally":
        """As much of a tally of that suite alone as ranking needs."""
        part, number = copy(self), self._suite_numbers[suite]
        part.total = self.by_suite[suite]
        marks = (mark * (its == number) for mark, its in zip(self._per_layout, self._suite_of, strict=True))
        part._per_layout = array(self._per_layout.typecode, marks)
        if self.adjusted is not None and self._suite_of:
            part.adjusted = {at: score for at, score in self.adjusted.items() if self._suite_of[at] == number}
        return part

    def layouts_by_win_rate(self) -> dict[float, int]:
        """Return, for each win rate, the finished boards that have it, as the set bits of an integer."""
        repeat, marks = self._setup.repeat, self._per_layout[:]
        finished = repeat * (repeat + 1)
        flags: dict[float, bytearray] = defaultdict(lambda: bytearray(len(marks)))
        copied: list[tuple[int, float]] = []
        for group in self._setup.copies.groups if marks else ():
            if wins := [marks[index] - finished for index in group if marks[index] >= finished]:
                copied.append((group[0], sum(wins) / (len(wins) * repeat)))
            for index in group:
                marks[index] = 0
        for mark in set(marks):
            if mark >= finished:
                flags[(mark - finished) / repeat] = bytearray(map(mark.__eq__, marks))
        for index, win_rate in copied:
            flags[win_rate][index] = 1
        return {win_rate: int.from_bytes(boards) for win_rate, boards in flags.items()}

    def times_against(self, rival: "Tally") -> list[tuple[float, int, int]]:
        """For `time_lead`: layouts that both won, and on one machine, since machines differ in speed."""
        times = []
        for at, index in enumerate(range(0, len(self._per_layout), self._every)):
            our_wins, their_wins = (each._per_layout[index] % (self._setup.repeat + 1) for each in (self, rival))
            ours, theirs = self._batches[at], rival._batches[at]
            if our_wins and their_wins and machine_of(ours) == machine_of(theirs):
                bins = rival._log_times[at] / their_wins - self._log_times[at] / our_wins
                if run_of(ours) != run_of(theirs):  # a machine's speed drifts, so each whole run is then one batch
                    ours, theirs = run_of(ours), run_of(theirs)
                times.append((bins / _BINS_PER_E, ours, theirs))
        return times

    def _keep_times(self, records: list[GameRecord]) -> None:
        for record in records:
            at = record.layout_index // self._every
            if record.outcome == "won":
                self._log_times[at] += round(log(record.seconds + 1e-9) * _BINS_PER_E)
            if record.repeat == 1:
                self._batches[at] = record.batch

    def _keep_first(self, losses: Iterable[GameRecord]) -> None:
        first: dict[int, GameRecord] = {}
        for record in sorted([*self.first_losses, *losses]):
            first.setdefault(record.layout_index, record)
            if len(first) == FIRST_LOSSES:
                break
        self.first_losses = list(first.values())
