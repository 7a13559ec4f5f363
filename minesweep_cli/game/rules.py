"""This module applies the rules of Minesweeper to one game. They are the rules of the 2019 contest's host program."""

from collections.abc import Iterable

from minesweep_cli.game.layout import Layout, steps
from minesweep_cli.game.outcome import Outcome
from minesweep_cli.game.packing import ALL_UNCOVERED, FLAG, opened_by, pack, unpack
from minesweep_cli.game.record import DamagedRecord, GameId, GameRecord
from minesweep_cli.kernel import kernel

_HIDDEN, _FLAGGED = 0, -1
_MINE = 16  # This is added to the count of a cell that is itself a mine.
_SIGNS = {_HIDDEN: "?", _FLAGGED: "F"}


class Game:
    """Holds one game as the referee sees it, mines included.

    A move takes time in proportion to the cells that it changes, not to the size of the board.
    """

    def __init__(self, layout: Layout, *, floods_win: bool = True, max_ignored: int | None = None) -> None:
        """Begin a game, and open the cells that the layout gives the player.

        If `floods_win` is false, a cleared board is won only once the controller answers ALL_UNCOVERED. The game is
        lost as "stalled" after `max_ignored` moves in a row that have no effect.
        """
        self._floods_win = floods_win
        self.layout = layout
        self.mines = layout.mines
        self.outcome: Outcome | None = None
        self.played: list[int] = []  # These are the packed moves that had an effect.
        self.ignored = 0  # This many moves had no effect.
        self.changes: list[int] = []  # The last call of `play` made these changes. At first they are the given cells.
        self._size = size = layout.rows * layout.cols
        self._steps = steps(layout.rows, layout.cols)
        # A cell's state is _HIDDEN, _FLAGGED, or the number of the turn that opened it. A move on a cell that the same
        # turn has opened is skipped, and does not count as ignored: the controller could not know of the flood.
        self._state = [_HIDDEN] * size
        self._turn = 1
        self._counts: list[int] = []  # This stays empty until the mines are laid, as the first click may move them.
        self._safe_left = size - len(layout.mines)
        self._flags_left = len(layout.mines)
        self._wrong_flag = False
        self._ignored_in_a_row = 0
        self.stall_limit = max_ignored or max(1000, size)
        if given := layout.given:
            self._lay_mines()
            for cell in given:
                if self._state[cell] == _HIDDEN:
                    self._open(cell)
        self._safe_at_start = self._safe_left

    @property
    def cleared(self) -> float:
        """Return the fraction of the safe cells that the player has opened. A won game gives 1.

        Cells that were already open before the first move are left out of the calculation.
        """
        if self.outcome == "won":
            return 1.0
        return 1 - self._safe_left / self._safe_at_start if self._safe_at_start else 0.0

    def play(self, moves: Iterable[int]) -> None:
        """Apply one answer of a controller, which is a sequence of packed moves.

        If a move ends the game, the remaining moves are dropped.
        """
        self.changes = []
        self._turn += 1
        state = self._state
        for move in moves:  # This loop runs for every move of every game, so it unpacks moves without a call.
            if self.outcome:
                return
            cell = move >> 1
            on_board = 0 <= cell < self._size
            if on_board and state[cell] == _HIDDEN:
                if not self._counts:
                    if not move & 1:
                        self.mines = self.layout.mines_after(cell)
                    self._lay_mines()
                self.played.append(move)
                self._ignored_in_a_row = 0
                if move & 1:
                    self._flag(cell)
                elif 0 < (count := self._counts[cell]) < _MINE and self._safe_left > 1:
                    # Most moves neither flood nor end the game, and this is a faster way to do what `_open` would.
                    state[cell] = self._turn
                    self.changes.append(cell << 4 | count)
                    self._safe_left -= 1
                else:
                    self._open(cell)
            elif move == ALL_UNCOVERED and not self._safe_left:
                self.outcome = "won"
            elif not on_board or state[cell] != self._turn:
                self.ignored += 1
                self._ignored_in_a_row += 1
                if self._ignored_in_a_row >= self.stall_limit:
                    self.outcome = "stalled"

    def view(self) -> list[str]:
        """Return the position as a string for each row, with a digit, `?` for a hidden cell or `F` for a flag."""
        cells = "".join(
            _SIGNS[state] if state in _SIGNS else str(self._counts[cell]) for cell, state in enumerate(self._state)
        )
        cols = self.layout.cols
        return [cells[at : at + cols] for at in range(0, self._size, cols)]

    def record(
        self,
        game_id: GameId,
        *,
        batch: int = 0,
        seconds: float = 0.0,
        slowest_answer: float = 0.0,
        detail: str = "",
        output: str = "",
    ) -> GameRecord:
        """Return the record of this game, which must have ended."""
        assert self.outcome
        layout = self.layout
        return GameRecord(
            *game_id,
            outcome=self.outcome,
            moves=len(self.played),
            ignored=self.ignored,
            seconds=seconds,
            detail=detail,
            output=output,
            slowest_answer=slowest_answer,
            rows=layout.rows,
            cols=layout.cols,
            start=layout.start,
            first_click=layout.first_click,
            mines=pack(self.mines),
            played=pack(self.played),
            batch=batch,
            opened=pack(layout.opened) if layout.opened else b"",
            cleared=self.cleared,
        )

    def _lay_mines(self) -> None:
        self._counts = counts = [0] * self._size
        for mine in self.mines:
            counts[mine] += _MINE
            for step in self._steps[mine]:
                counts[mine + step] += 1

    def _flag(self, cell: int) -> None:
        self._state[cell] = _FLAGGED
        self.changes.append(cell << 4 | FLAG)
        self._flags_left -= 1
        if self._counts[cell] < _MINE:
            self._wrong_flag = True
        if self._flags_left <= 0:
            self.outcome = "wrong_flags" if self._wrong_flag else "won"

    def _open(self, first: int) -> None:
        if self._counts[first] >= _MINE:
            self.outcome = "mine"
            return
        flood = kernel.flood if kernel else _flood
        self._safe_left -= flood(first, self._turn, self._state, self._counts, self._steps, self.changes)
        if not self._safe_left and self._floods_win:
            self.outcome = "won"


def _flood(
    first: int, turn: int, state: list[int], counts: list[int], steps: list[tuple[int, ...]], changes: list[int]
) -> int:
    """Open the safe cell `first`, and every neighbour of each 0 that appears. Return how many cells were opened.

    Each opened cell has its `state` set to `turn`, and is appended to `changes`.
    """
    state[first] = turn
    flood = [first]
    for cell in flood:  # The list grows during the loop.
        count = counts[cell]
        changes.append(cell << 4 | count)
        if not count:
            for step in steps[cell]:
                if state[cell + step] <= _HIDDEN:  # A flood opens flagged cells too.
                    state[cell + step] = turn
                    flood.append(cell + step)
    return len(flood)


def layout_of(record: GameRecord) -> Layout:
    """Return the layout of a recorded game, with its mines where they lay after the first click."""
    mines, opened = tuple(unpack(record.mines)), tuple(unpack(record.opened))
    return Layout(record.rows, record.cols, mines, record.start, opened=opened)


def kept_clear_in(record: GameRecord) -> set[int]:
    """Return the cells that the first click of a recorded game kept free of mines. That click must be protected."""
    first_clicks = opened_by(unpack(record.played[:4]))
    if not first_clicks or not 0 <= first_clicks[0] < record.rows * record.cols:
        return set()
    return Layout(record.rows, record.cols, (), first_click=record.first_click).kept_clear(first_clicks[0])


def game_after(record: GameRecord, moves: int | None = None) -> Game:
    """Replay the first `moves` moves of a recorded game, or by default all of them, and return that game.

    Raise DamagedRecord if the rules could not have produced the record.
    """
    layout = layout_of(record)
    size = record.rows * record.cols
    cells = [*layout.mines, *set(layout.given)]
    if len(set(cells)) < len(cells) or not all(0 <= cell < size for cell in cells):
        raise DamagedRecord(f'the mines of layout "{record.layout_name}" do not fit its board')
    game = Game(layout, floods_win=record.outcome == "won")
    played = unpack(record.played)[:moves]
    if played:
        game.play(played)
    if len(game.played) < len(played):
        raise DamagedRecord(f'the moves on layout "{record.layout_name}" cannot be played')
    return game
