"""A candidate against a baseline, layout by layout."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import groupby
from operator import attrgetter
from typing import TYPE_CHECKING, Any, NamedTuple

from minesweep_cli.errors import InputError
from minesweep_cli.game.layout import neighbours
from minesweep_cli.game.packing import cell_of, is_flag, unpack
from minesweep_cli.game.record import GameRecord
from minesweep_cli.results.faults import Faults
from minesweep_cli.results.gates import Gates
from minesweep_cli.results.setup import ANY_RIVAL, LARGE_BOARD, StoredController
from minesweep_cli.results.store import Store, reading
from minesweep_cli.results.tally import Score
from minesweep_cli.stats.luck import AdjustedPair, Mean
from minesweep_cli.stats.paired import ALPHA, PairedTest
from minesweep_cli.stats.sequential import StoppingRule, Verdict

if TYPE_CHECKING:
    from minesweep_cli.results.adjusting import Adjusted

# Where the layouts run out before a sequential test decides, a difference counts from this p-value on. The test has
# spent most of ALPHA by then.
ALPHA_AT_THE_CAP = 0.01


class Compared(NamedTuple):
    """The baseline or the candidate, and where its games are."""

    store: Store
    controller: int
    name: str

    @property
    def stored(self) -> StoredController:
        return self.store.setup.controllers[self.controller]

    @property
    def planned_layouts(self) -> int:
        return self.store.setup.games // self.store.setup.repeat

    def games_on(self, index: int) -> list[GameRecord]:
        return self.store.games_on(self.controller, index)

    def games_on_all(self, indexes: Iterable[int]) -> list[GameRecord]:
        return [game for index in indexes for game in self.games_on(index)]

    def finished_indexes(self) -> set[int]:
        return {games[0].layout_index for games in _by_layout(self)}


class Pair(NamedTuple):
    """Both controllers' games on one layout, and on its copies."""

    baseline: list[GameRecord]
    candidate: list[GameRecord]

    @property
    def layout(self) -> str:
        return self.candidate[0].layout_name

    @property
    def win_rates(self) -> tuple[float, float]:
        return _win_rate(self.baseline), _win_rate(self.candidate)

    @property
    def gain(self) -> float:
        return _win_rate(self.candidate) - _win_rate(self.baseline)


class Feeder:
    """Gives each layout to a stopping rule: its win rates, or its adjusted scores."""

    def __init__(self, rule: StoppingRule) -> None:
        self.rule = rule
        if rule.is_adjusted:
            from minesweep_cli.results.adjusting import AdjustedInOrder

            self.scorers = AdjustedInOrder(), AdjustedInOrder()

    def add(self, pair: Pair) -> None:
        if self.rule.is_adjusted:
            self.rule.add(self.scorers[0].score(pair.baseline), self.scorers[1].score(pair.candidate))
        else:
            self.rule.add(*pair.win_rates)


class Comparison:
    """Differences are the candidate's figure less the baseline's."""

    def __init__(
        self,
        baseline: Compared,
        candidate: Compared,
        *,
        margin: float | None,
        gates: Gates,
        adjust_luck: bool = False,
        progress: Callable[[int], None] = lambda _: None,
    ) -> None:
        """With a `margin` it is sequential, and counts no further than it must."""
        self.baseline, self.candidate, self.gates = baseline, candidate, gates
        ended = {} if margin else self._settings_that_ended_them()
        self.margin: float | None = margin or ended.get("margin")
        self.is_adjusted = bool(adjust_luck or ended.get("adjust_luck"))
        if self.is_adjusted:
            from minesweep_cli.results import adjusting

            for each in (baseline, candidate):
                adjusting.refuse_unless_uniform(each.store.is_uniform(), each.store.path or "this run")
        self._matches = self._match_layouts()
        self._were_timed_alike = self._timed_alike()
        self._copies = baseline.store.setup.copies
        self._rule = StoppingRule(self.margin, gates.min_win_rate, adjusted=self.is_adjusted) if self.margin else None
        self._skipped_a_layout = False
        feeder = self._rule and Feeder(self._rule)
        self._counted = self._count_in_order(feeder, progress) if feeder else None
        self.paired = PairedTest()
        self.scores = [Score(each.store.setup.repeat, each.store.setup.copies) for each in (baseline, candidate)]
        self.faults = [Faults(), Faults()]
        self.both_won = 0
        effort = {True: [0.0] * 4, False: [0.0] * 4}  # by whether both won: moves and seconds of each
        for pair in self.pairs():
            both_won = pair.win_rates == (1, 1)
            self.both_won += both_won
            for role, games in enumerate(pair):
                self.scores[role].add(games)
                self.faults[role].add(games)
                effort[both_won][role] += sum(game.moves for game in games) / len(games)
                effort[both_won][role + 2] += sum(game.seconds for game in games) / len(games)
            self.paired.add(pair.gain)
        # A lost game is short, so effort is compared where both won, if there is such a layout.
        means = [total / (self.both_won or self.paired.layouts or 1) for total in effort[bool(self.both_won)]]
        self.moves, self.seconds = (means[0], means[1]), (means[2], means[3])
        if self.is_adjusted and feeder:
            self._adjust(*(scorer.adjusted for scorer in feeder.scorers))
        elif self.is_adjusted:
            self._adjust(*(adjusting.adjust(each.store, each.controller, progress) for each in (baseline, candidate)))

    @property
    def has_repeats(self) -> bool:
        return any(score.games > score.boards for score in self.scores)

    @property
    def suites(self) -> list[str]:
        """Return the names of the suites that are compared."""
        ours, theirs = self.baseline.store.setup.suites, self.candidate.store.setup.suites
        return theirs if self._matches is None else [suite for suite in theirs if suite in ours] or theirs

    @property
    def allows_network(self) -> bool:
        return any(each.store.setup.settings["allow_network"] for each in (self.baseline, self.candidate))

    @property
    def isolation(self) -> str:
        """Return the weakest isolation that any game of either run had."""
        weakest = self.baseline.store.setup.with_isolation(self.candidate.store.setup.settings["isolation"])
        return str(weakest.settings["isolation"])

    @property
    def could_be_adjusted(self) -> bool:
        return not self.is_adjusted and self.baseline.store.is_uniform() and self.candidate.store.is_uniform()

    @property
    def verdict(self) -> Verdict:
        if self._rule and self._rule.test.verdict:
            return self._rule.test.verdict
        if self.paired.p_value >= (ALPHA_AT_THE_CAP if self._rule else ALPHA):
            return "inconclusive"
        return "better" if self.paired.difference > 0 else "worse"

    @property
    def within_margin(self) -> bool:
        return bool(self._rule and self._rule.test.verdict == "inconclusive")

    @property
    def decided_early(self) -> bool:
        return bool(self._rule and self._rule.test.verdict)

    @property
    def left_out(self) -> tuple[int, int]:
        """The layouts of the baseline's run and of the candidate's that are not compared, for want of games."""
        if self._rule and self._rule.is_done and not self._skipped_a_layout:
            return 0, 0
        shared = self._shared if self._rule else self.scores[0].games // self.scores[0].repeat
        return max(0, self.baseline.planned_layouts - shared), max(0, self.candidate.planned_layouts - shared)

    @property
    def unfinished(self) -> int:
        """The planned layouts that are not played by both."""
        return max(self.left_out) if self._matches is None else sum(self.left_out)

    @property
    def of_different_layouts(self) -> bool:
        return self._matches is not None and bool(self.unfinished)

    @property
    def slowdown(self) -> float | None:
        return self.seconds[1] / self.seconds[0] if self.seconds[0] else None

    @property
    def failures(self) -> dict[str, str]:
        """By gate, the reason for each that fails. A candidate that is worse fails besides."""
        reasons = {
            "unfinished": self.gates.unfinished(self.unfinished, "layout", "both"),
            "too_slow": self.gates.too_slow(self.slowdown, were_timed_alike=self._were_timed_alike),
            "min_win_rate": self.gates.too_few_wins(self.candidate.name, self.scores[1]),
        }
        return {gate: reason for gate, reason in reasons.items() if reason}

    @property
    def passed(self) -> bool:
        return self.verdict != "worse" and not self.failures

    def hide_boards(self) -> None:
        for compared, faults in zip((self.baseline, self.candidate), self.faults, strict=True):
            compared.store.hides_boards = True
            faults.hide_boards()

    def differing(self) -> Iterator[Pair]:
        """The layouts that one controller won more often, in order."""
        return (pair for pair in self.pairs() if pair.gain)

    def _timed_alike(self) -> bool:
        """Tell whether the two were timed alike. An earlier release charged more, which matters on large boards."""
        if self.baseline.stored.has_older_games == self.candidate.stored.has_older_games:
            return True
        return not self.candidate.store.first(self.candidate.controller, "rows * cols >= :cells", cells=LARGE_BOARD)

    def _settings_that_ended_them(self) -> Mapping[str, Any]:
        """Return the settings of the sequential test that stopped this very pair, if there was one.

        Games that stopped when they looked decisive would mislead any other test.
        """
        ours, theirs = self.baseline.stored, self.candidate.stored
        if ours.ended_at or theirs.ended_at:
            for each, rival in ((theirs, ours), (ours, theirs)):
                if test := each.sequential_tests.get(rival.as_a_rival) or each.sequential_tests.get(ANY_RIVAL):
                    return test
        return {}

    def _count_in_order(self, feeder: Feeder, progress: Callable[[int], None]) -> set[int]:
        """Return the baseline's indexes that the sequential test takes."""
        shared = {pair.baseline[0].layout_index for pair in self._all_pairs()}
        self._shared = len(shared)
        counted: set[int] = set()
        stopped = self.candidate.stored.ended_at and self._matches is None
        for board in (self.candidate if stopped else self.baseline).store.setup.sequential_boards():
            if feeder.rule.is_done or len(counted) == len(shared):
                break
            indexes = [index for index in board if index in shared]
            self._skipped_a_layout |= len(indexes) < len(board)
            if indexes:
                pair = self._pair_on(indexes)
                with reading(self.candidate.store.path):
                    feeder.add(pair)
                progress(len(pair.baseline) + len(pair.candidate))
                counted.update(indexes)
        return counted

    def _adjust(self, *both: "Adjusted") -> None:
        shared = [index for index in both[0].scores if self._theirs(index) in both[1].scores]
        ours = self._copies.means({index: both[0].scores[index] for index in shared})
        theirs = self._copies.means({index: both[1].scores[self._theirs(index)] for index in shared})
        for score, means, adjusted in zip(self.scores, (ours, theirs), both, strict=True):
            score.adjusted = Mean.of(means.values())
            score.is_too_lucky = adjusted.luck.is_beyond_chance
        self.paired = AdjustedPair(self.paired, Mean.of(theirs[board] - ours[board] for board in ours))

    def pairs(self) -> Iterator[Pair]:
        """Yield a pair for each board that counts. The games on its copies are part of that pair."""
        yielded = set()
        for pair in self._all_pairs():
            index = pair.baseline[0].layout_index
            if self._counted is not None and index not in self._counted:
                continue
            if index not in self._copies:
                yield pair
            elif (board := self._copies.first_like(index)) not in yielded:
                yielded.add(board)
                yield self._pair_on(self._copies.indexes_like(index))

    def _pair_on(self, indexes: Sequence[int]) -> Pair:
        """Return the games at those of the baseline's indexes that both have finished."""
        pair, repeats = Pair([], []), (self.baseline.store.setup.repeat, self.candidate.store.setup.repeat)
        for index in indexes:
            ours, theirs = self.baseline.games_on(index), self.candidate.games_on(self._theirs(index))
            if (len(ours), len(theirs)) == repeats:
                pair.baseline.extend(ours)
                pair.candidate.extend(theirs)
        return pair

    def _theirs(self, index: int) -> int:
        """Return the candidate's index of the layout at the baseline's index, or -1 if it has none."""
        return index if self._matches is None else self._matches.get(index, -1)

    def _all_pairs(self) -> Iterator[Pair]:
        """The layouts that both have finished."""
        if self._matches is not None:
            for games in _by_layout(self.baseline):
                if (index := self._matches.get(games[0].layout_index)) is not None:
                    yield Pair(games, self.candidate.games_on(index))
            return
        theirs = _by_layout(self.candidate)
        other = next(theirs, None)
        for games in _by_layout(self.baseline):
            while other and other[0].layout_index < games[0].layout_index:
                other = next(theirs, None)
            if other and other[0].layout_index == games[0].layout_index:
                yield Pair(games, other)

    def _match_layouts(self) -> dict[int, int] | None:
        """From the baseline's indexes to the candidate's, where the two runs did not plan the same boards."""
        ours, theirs = self.baseline.store, self.candidate.store
        if ours.setup.boards_digest == theirs.setup.boards_digest:
            return None
        alike: dict[int, list[int]] = {}
        for games in _by_layout(self.candidate):
            alike.setdefault(_board_key(games[0]), []).append(games[0].layout_index)
        matches = {}
        for game, *_ in _by_layout(self.baseline):
            for index in (indexes := alike.get(_board_key(game), [])):
                if _is_same_board(game, self.candidate.games_on(index)[0]):
                    matches[game.layout_index] = index
                    indexes.remove(index)
                    break
        is_whole = len(matches) == self.baseline.planned_layouts == self.candidate.planned_layouts
        if not (is_whole or (matches and self.gates.allow_incomplete)):
            shared = f", or compare the {len(matches):,} that they share with --allow-incomplete" if matches else ""
            raise InputError(
                f"{ours.path} and {theirs.path} hold different layouts; "
                f"play both with the same --layouts, --games, --seed and --first-click{shared}"
            )
        return matches


def _by_layout(compared: Compared) -> Iterator[list[GameRecord]]:
    layouts = (
        list(games) for _, games in groupby(compared.store.games(compared.controller), attrgetter("layout_index"))
    )
    return (games for games in layouts if len(games) == compared.store.setup.repeat)


def _win_rate(games: Iterable[GameRecord]) -> float:
    won = [game.outcome == "won" for game in games]
    return sum(won) / len(won)


def _board_key(game: GameRecord) -> int:
    """Equal for two games on one board. Where a first click moves mines, the board's number must stand for them."""
    mines = frozenset(unpack(game.mines)) if game.first_click == "any" else re.findall(r"\d*$", game.layout_name)[0]
    return hash((game.rows, game.cols, game.start, game.opened, game.first_click, len(game.mines), mines))


def _is_same_board(first: GameRecord, second: GameRecord) -> bool:
    if first.first_click == "any":
        return set(unpack(first.mines)) == set(unpack(second.mines))
    # Each list is the start of the board's random order, less the cells that its own first click kept clear.
    clear = _kept_clear(first) | _kept_clear(second)
    ours, theirs = ([cell for cell in unpack(game.mines) if cell not in clear] for game in (first, second))
    return all(one == other for one, other in zip(ours, theirs, strict=False))


def _kept_clear(game: GameRecord) -> set[int]:
    moves = unpack(game.played[:4])
    if not moves or is_flag(moves[0]) or not 0 <= (cell := cell_of(moves[0])) < game.rows * game.cols:
        return set()
    return {cell, *(neighbours(game.rows, game.cols, cell) if game.first_click == "opening" else ())}
