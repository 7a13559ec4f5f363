"""Judges a candidate against a baseline, from their stored games."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, NamedTuple

from minesweep_cli.errors import InputError
from minesweep_cli.game.record import GameRecord
from minesweep_cli.layouts.copies import Copies
from minesweep_cli.options import Options
from minesweep_cli.results.setup import LARGE_BOARD
from minesweep_cli.results.store import reading
from minesweep_cli.results.stored_controller import ANY_RIVAL, SequentialSettings
from minesweep_cli.stats.luck import AdjustedPair, Mean
from minesweep_cli.stats.paired import PairedTest
from minesweep_cli.verdicts.blunders import with_blunders
from minesweep_cli.verdicts.comparison import Comparison, PairSource, Side
from minesweep_cli.verdicts.faults import FaultCounter
from minesweep_cli.verdicts.gates import Gates
from minesweep_cli.verdicts.hiding import has_secret_moves
from minesweep_cli.verdicts.pairs import Contender, Pair, SharedLayouts
from minesweep_cli.verdicts.progress import Advance, Track, untracked
from minesweep_cli.verdicts.score import Score, ScoreKeeper
from minesweep_cli.verdicts.sequential import BoardByBoard
from minesweep_cli.verdicts.tally import FEW_LAYOUTS, LayoutKey
from minesweep_cli.verdicts.timing import UNTIMED, ComparedTimes

if TYPE_CHECKING:
    from minesweep_cli.verdicts.luck import Adjusted


def compare(baseline: Contender, candidate: Contender, options: Options, track: Track = untracked) -> Comparison:
    """Return the comparison of two controllers on the boards that both have finished."""
    comparison = _by_wins_and_time(baseline, candidate, options, track)
    if options.max_blunders is None:
        return comparison
    return _with_the_candidates_blunders(comparison, candidate, track)


def _by_wins_and_time(baseline: Contender, candidate: Contender, options: Options, track: Track) -> Comparison:
    """Return the comparison of two controllers, without a count of blunders."""
    settings = _sequential_settings(baseline, candidate, options)
    is_adjusted = settings.adjust_luck if settings else options.adjust_luck
    if is_adjusted:
        from minesweep_cli.verdicts import luck  # Other runs never load the solver.

        for each in (baseline, candidate):
            luck.refuse_unless_uniform(each.store.setup, each.store.path)
    shared = SharedLayouts(baseline, candidate)
    if not shared.have_the_same_plan:
        _refuse_different_layouts(baseline, candidate, len(shared.matches), options)

    if not is_adjusted:
        track = untracked  # Only taking luck out is slow enough to need a progress bar.
    games = sum(each.store.count_games()[each.number] for each in (baseline, candidate))
    with track(games, "games adjusted") as advance:
        tested = None
        if settings:
            tested = _test_in_order(BoardByBoard(settings, options.min_win_rate), shared, baseline, candidate, advance)
        comparison = _as_played(baseline, candidate, shared, tested, options)
        if not is_adjusted:
            return comparison
        if tested and tested.test.scorers:
            ours, theirs = (scorer.adjusted for scorer in tested.test.scorers)
        else:
            ours, theirs = (luck.adjust(each.store, each.number, advance) for each in (baseline, candidate))
    return _with_luck_out(comparison, ours, theirs)


def _with_the_candidates_blunders(comparison: Comparison, candidate: Contender, track: Track) -> Comparison:
    """Return the comparison with a count of the blunders that the candidate made in the compared games."""
    indexes = {game.layout_index for pair in comparison.source.pairs() for game in pair.candidate}
    side = comparison.candidate
    with track(side.score.games, "games judged") as advance:
        score = with_blunders(side.score, candidate.store.on_layouts(indexes), candidate.number, advance)
    return replace(comparison, candidate=replace(side, score=score))


def _sequential_settings(baseline: Contender, candidate: Contender, options: Options) -> SequentialSettings | None:
    """Return the settings of the sequential test that judges the two controllers, or None if no such test does.

    A sequential test stops play as soon as the results look decisive, which would bias any other test of the same
    games. So if a sequential test once stopped this same pair of controllers, it judges them again, even if the user
    does not ask for it.
    """
    if options.margin:
        return SequentialSettings(options.margin, options.adjust_luck)
    if not baseline.controller.ended_at and not candidate.controller.ended_at:
        return None
    for each, rival in ((candidate, baseline), (baseline, candidate)):
        tests = each.controller.sequential_tests
        if ended := tests.get(rival.controller.as_a_rival) or tests.get(ANY_RIVAL):
            return SequentialSettings(ended.margin, ended.adjust_luck or options.adjust_luck)
    return None


def _refuse_different_layouts(baseline: Contender, candidate: Contender, shared: int, options: Options) -> None:
    """Raise InputError unless two runs with different plans have enough boards in common to be compared.

    They must share all their boards, or at least one board if the user gave `--allow-incomplete`.
    """
    if shared == baseline.planned_layouts == candidate.planned_layouts or (shared and options.allow_incomplete):
        return
    mend = "play both with the same --layouts, --games, --seed and --first-click"
    if shared:
        mend += f", or compare the {shared:,} that they share with --allow-incomplete"
    raise InputError(f"{baseline.store.path} and {candidate.store.path} hold different layouts; {mend}")


class _Tested(NamedTuple):
    """Holds a sequential test that has ended or run out of boards, and records which layouts it used."""

    test: BoardByBoard
    counted: frozenset[int]  # The test took the layouts with these indexes.
    shared_layouts: int  # Both controllers have finished this many layouts.
    is_complete: bool  # The test reached its end, and no layout was missing on the way there.


def _test_in_order(
    test: BoardByBoard, shared: SharedLayouts, baseline: Contender, candidate: Contender, advance: Advance
) -> _Tested:
    """Give the test the shared boards, in the fixed order of a sequential test, until it is done."""
    finished = {pair.baseline[0].layout_index for pair in shared.layouts()}
    # If a sequential test stopped the candidate early, only its own run's order has no gaps in its games.
    was_stopped = candidate.controller.ended_at and shared.have_the_same_plan
    setup = candidate.store.setup if was_stopped else baseline.store.setup
    counted: set[int] = set()
    skipped_a_layout = False
    for board in setup.sequential_boards():
        if test.rule.is_done or len(counted) == len(finished):
            break
        indexes = [index for index in board if index in finished]
        if len(indexes) < len(board):
            skipped_a_layout = True
        if indexes:
            pair = shared.pair_on(indexes)
            with reading(candidate.store.path):
                test.add(pair)
            advance(len(pair.baseline) + len(pair.candidate))
            counted.update(indexes)
    return _Tested(test, frozenset(counted), len(finished), is_complete=test.rule.is_done and not skipped_a_layout)


@dataclass
class _Effort:
    """Adds up the moves and the time that one controller spent on some boards.

    A board that was played several times contributes the mean of its games.
    """

    boards: int = 0
    moves: float = 0.0
    seconds: float = 0.0

    def add(self, games: list[GameRecord]) -> None:
        self.boards += 1
        self.moves += sum(game.moves for game in games) / len(games)
        self.seconds += sum(game.seconds for game in games) / len(games)


class _SideKeeper:
    """Adds up one controller's games on the compared boards, and returns the resulting figures as a `Side`."""

    def __init__(self, contender: Contender) -> None:
        self._contender = contender
        self.keeper = ScoreKeeper(contender.store.setup.repeat, contender.store.setup.copies)
        self._by_layout: dict[LayoutKey, Score] = {}
        self._faults = FaultCounter()
        self.where_both_won = _Effort()
        self._elsewhere = _Effort()

    def add(self, layout: LayoutKey, games: list[GameRecord], *, both_won: bool) -> None:
        self.keeper.add(games)
        if len(self._by_layout) <= FEW_LAYOUTS:
            on_this_board = ScoreKeeper(len(games), Copies())
            on_this_board.add(games)
            self._by_layout[layout] = on_this_board.score()
        self._faults.add(games)
        if both_won:
            self.where_both_won.add(games)
        else:
            self._elsewhere.add(games)

    def side(self, played_by_both: int | None) -> Side:
        """Return the controller's figures as a `Side`.

        `played_by_both` is the number of layouts that both controllers have finished. If it is None, no layout is
        reported as left out.
        """
        contender = self._contender
        # A lost game is short, so moves and time are compared on the boards that both won, if there are any.
        effort = self.where_both_won if self.where_both_won.boards else self._elsewhere
        return Side(
            name=contender.name,
            controller=contender.controller,
            setup=contender.store.setup,
            path=contender.store.path,
            score=self.keeper.score(),
            by_layout=self._by_layout if len(self._by_layout) <= FEW_LAYOUTS else {},
            faults=self._faults.faults(),
            moves=effort.moves / (effort.boards or 1),
            seconds=effort.seconds / (effort.boards or 1),
            left_out=0 if played_by_both is None else max(0, contender.planned_layouts - played_by_both),
        )


def _as_played(
    baseline: Contender, candidate: Contender, shared: SharedLayouts, tested: _Tested | None, options: Options
) -> Comparison:
    """Return the comparison by the games' actual outcomes, without adjusting for luck."""
    source = PairSource(shared, tested.counted if tested else None)
    ours, theirs = _SideKeeper(baseline), _SideKeeper(candidate)
    layouts_played = [
        each.store.count_games()[each.number] // each.store.setup.repeat for each in (baseline, candidate)
    ]
    times = ComparedTimes(len(tested.counted) if tested else min(layouts_played))
    paired = _add_up(source.pairs(), ours, theirs, times)
    were_timed_alike = _were_timed_alike(baseline, candidate)
    played_by_both: int | None = ours.keeper.score().games // baseline.store.setup.repeat
    if tested:
        played_by_both = None if tested.is_complete else tested.shared_layouts
    return Comparison(
        baseline=ours.side(played_by_both),
        candidate=theirs.side(played_by_both),
        paired=paired,
        both_won=ours.where_both_won.boards,
        is_adjusted=False,
        margin=tested.test.settings.margin if tested else None,
        early_verdict=tested.test.rule.test.verdict if tested else None,
        were_timed_alike=were_timed_alike,
        timing=times.timing() if were_timed_alike else UNTIMED,
        has_secret_moves=has_secret_moves([baseline.store.setup, candidate.store.setup], options),
        gates=Gates.of(options),
        source=source,
    )


def _add_up(pairs: Iterable[Pair], baseline: _SideKeeper, candidate: _SideKeeper, times: ComparedTimes) -> PairedTest:
    paired = PairedTest()
    for pair in pairs:
        both_won = pair.win_rates == (1, 1)
        layout = LayoutKey(pair.candidate[0].layout_index, pair.layout_name)
        baseline.add(layout, pair.baseline, both_won=both_won)
        candidate.add(layout, pair.candidate, both_won=both_won)
        paired.add(pair.gain)
        times.add(pair)
    return paired


def _were_timed_alike(baseline: Contender, candidate: Contender) -> bool:
    """Tell whether the two controllers' games were timed in the same way, so that their times can be compared.

    Earlier releases of minesweep charged a controller more time on large boards.
    """
    if baseline.controller.has_older_games == candidate.controller.has_older_games:
        return True
    return not candidate.store.first(candidate.number, "rows * cols >= :cells", cells=LARGE_BOARD)


def _with_luck_out(comparison: Comparison, baseline: "Adjusted", candidate: "Adjusted") -> Comparison:
    """Return the comparison with its difference and its verdict recomputed from the luck-adjusted scores."""
    candidates_index, copies = comparison.source.shared.candidates_index, comparison.baseline.setup.copies
    indexes = [index for index in baseline.scores if candidates_index(index) in candidate.scores]
    ours = copies.means({index: baseline.scores[index] for index in indexes})
    theirs = copies.means({index: candidate.scores[candidates_index(index)] for index in indexes})
    return replace(
        comparison,
        baseline=_adjusted_side(comparison.baseline, ours, baseline),
        candidate=_adjusted_side(comparison.candidate, theirs, candidate),
        paired=AdjustedPair(comparison.paired, Mean.of(theirs[board] - ours[board] for board in ours)),
        is_adjusted=True,
    )


def _adjusted_side(side: Side, scores: Mapping[int, float], adjusted: "Adjusted") -> Side:
    score = replace(side.score, adjusted=Mean.of(scores.values()), is_too_lucky=adjusted.luck.is_beyond_chance)
    return replace(side, score=score)
