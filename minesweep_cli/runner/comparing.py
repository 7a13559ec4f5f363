"""Adapts a run to a comparison of two controllers.

If one controller's games are already stored, the other controller plays the same layouts. If a sequential test judges
the comparison, the run stops as soon as that test ends.
"""

from collections.abc import Collection, Iterator, Sequence

from minesweep_cli.game.record import GameRecord
from minesweep_cli.results.setup import Setup
from minesweep_cli.results.store import Store
from minesweep_cli.results.stored_controller import SequentialSettings
from minesweep_cli.runner.prepared import PreparedRun, Purpose
from minesweep_cli.verdicts.pairs import Contender, Pair
from minesweep_cli.verdicts.sequential import BoardByBoard


def contenders(store: Store, numbers: Sequence[int], purpose: Purpose) -> tuple[Contender, Contender]:
    """Return the baseline and the candidate of a comparison.

    `numbers` are the numbers in `store` of the controllers that this run plays. If the run plays only one, the other is
    `purpose.rival`, whose games were stored earlier.
    """
    playing = [Contender(store, number, store.setup.controllers[number].label) for number in numbers]
    rival = purpose.rival
    if not rival:
        return playing[0], playing[1]
    if rival.name == playing[0].name:
        rival = rival._replace(name=f"{rival.name} in {rival.store.path}")
    return (rival, playing[0]) if purpose.rival_is_baseline else (playing[0], rival)


def boards_in_order(run: PreparedRun) -> Iterator[Sequence[int]]:
    """Yield, for each board in the order of play, the indexes of all the layouts that have that board."""
    rival = run.purpose.rival
    wanted: Collection[int] = run.plan.indexes
    if rival and not run.file:  # A game that is neither compared nor kept would be wasted.
        finished = (games[0].layout_index for games in rival.finished_layouts())
        wanted = {index for index in finished if index in run.plan.indexes}
    if not run.options.margin:
        boards = run.setup.copies.boards(run.plan.indexes)
    elif rival:
        boards = rival.store.setup.sequential_boards()
    else:
        boards = run.setup.sequential_boards()
    for board in boards:
        if indexes := [index for index in board if index in wanted]:
            yield indexes


class _Side:
    """Holds the games of one of the two compared controllers until the sequential test is ready for them."""

    def __init__(self, contender: Contender) -> None:
        self.contender = contender
        self.waiting: dict[int, list[GameRecord]] = {}  # These games are new, and not stored yet. The keys are indexes.
        self._had_games = contender.store.first(contender.number) is not None
        self._stored_on_board: list[GameRecord] = []

    def turn_to(self, board: Sequence[int]) -> None:
        """Move on to the next board of the test, and read any games that an earlier run stored for that board.

        `board` holds the indexes of the layouts that have that board.
        """
        if self._had_games:
            self._stored_on_board = [game for index in board for game in self.contender.games_on(index)]

    def games_on(self, board: Sequence[int]) -> list[GameRecord] | None:
        """Return the controller's stored and new games on the current board, or None if some are still to be played.

        `board` holds the indexes of the layouts that have that board.
        """
        games = self._stored_on_board + [game for index in board for game in self.waiting.get(index, [])]
        return games if len(games) >= self.contender.store.setup.repeat * len(board) else None

    def release(self, board: Sequence[int]) -> list[GameRecord]:
        """Return the new games on the board with these layout indexes, and forget them."""
        return [game for index in board for game in self.waiting.pop(index, [])]


class SequentialPlay:
    """Gives boards to the sequential test in a fixed order, and holds each game back until the test reaches its board.

    Short games finish first, and lost games are short, so a test that took the games as they finish would be biased.
    Games that an earlier run stored are given to the test in the same fixed order as new games. Games on boards that
    the test never reaches are not stored.
    """

    def __init__(self, run: PreparedRun, store: Store, numbers: Sequence[int]) -> None:
        assert run.options.margin
        self._store = store
        self._test = BoardByBoard(
            SequentialSettings(run.options.margin, run.options.adjust_luck), run.options.min_win_rate
        )
        self._baseline, self._candidate = map(_Side, contenders(store, numbers, run.purpose))
        sides = (self._baseline, self._candidate)
        self._playing = {side.contender.number: side for side in sides if side.contender.store is store}
        self._boards = boards_in_order(run)
        self._board: Sequence[int] = ()
        self._turn_to_the_next_board()
        self._test_finished_boards()

    @property
    def is_done(self) -> bool:
        return self._test.rule.is_done

    def games_that_count(self, number: int, records: list[GameRecord]) -> dict[int, list[GameRecord]]:
        """Accept newly finished games of the controller with this number, and give the test every board that is ready.

        Return the new games on the boards that the test has just taken, keyed by controller number. The caller should
        store them.
        """
        for record in records:
            self._playing[number].waiting.setdefault(record.layout_index, []).append(record)
        return self._test_finished_boards()

    def with_its_end(self, setup: Setup) -> Setup:
        """Return the setup with the test's settings, and with the number of games at which each controller stopped."""
        games = self._store.count_games()
        for number, side in self._playing.items():
            rival = self._candidate if side is self._baseline else self._baseline
            tests = dict(setup.controllers[number].sequential_tests)
            tests[rival.contender.controller.as_a_rival] = self._test.settings
            ended_at = games[number] if games[number] < setup.games else None
            setup = setup.with_controller(number, ended_at=ended_at, sequential_tests=tests)
        return setup

    def _test_finished_boards(self) -> dict[int, list[GameRecord]]:
        released: dict[int, list[GameRecord]] = {}
        while self._board and not self.is_done:
            baseline, candidate = self._baseline.games_on(self._board), self._candidate.games_on(self._board)
            if baseline is None or candidate is None:
                break
            self._test.add(Pair(baseline, candidate))
            for number, side in self._playing.items():
                if games := side.release(self._board):
                    released.setdefault(number, []).extend(games)
            self._turn_to_the_next_board()
        return released

    def _turn_to_the_next_board(self) -> None:
        self._board = next(self._boards, ())
        self._baseline.turn_to(self._board)
        self._candidate.turn_to(self._board)
