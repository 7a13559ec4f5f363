"""One game, by the rules of the 2019 contest host."""

from collections.abc import Iterable

from minesweep_cli.game.layout import Layout, steps
from minesweep_cli.game.packing import ALL_UNCOVERED, FLAG, pack, unpack
from minesweep_cli.game.record import DamagedRecord, GameId, GameRecord, Outcome
from minesweep_cli.kernel import kernel

_HIDDEN, _FLAGGED = 0, -1
_MINE = 16  # added to a mine's own count


class Game:
    """The referee's side of a game: it knows the mines. A move costs what it changes."""

    def __init__(self, layout: Layout, *, floods_win: bool = True, max_ignored: int | None = None) -> None:
        """Without `floods_win`, a cleared board is won only once the controller answers ALL_UNCOVERED."""
        self._floods_win = floods_win
        self.layout = layout
        self.mines = layout.mines
        self.outcome: Outcome | None = None
        self.played: list[int] = []
        self.ignored = 0
        self.changes: list[int] = []  # made by the last call of `play`, or by the referee before that
        self._size = size = layout.rows * layout.cols
        self._steps = steps(layout.rows, layout.cols)
        # An open cell holds the turn that opened it, which tells a skipped move from an ignored one.
        self._state = [_HIDDEN] * size
        self._turn = 1
        self._counts: list[int] = []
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
        """Return the share that is open now of the safe cells that were hidden when play began. A win is 1."""
        if self.outcome == "won":
            return 1.0
        return 1 - self._safe_left / self._safe_at_start if self._safe_at_start else 0.0

    def play(self, moves: Iterable[int]) -> None:
        """Apply one answer of a controller: packed moves, in order, until the game ends."""
        self.changes = []
        self._turn += 1
        state = self._state
        for move in moves:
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
                elif 0 < (count := self._counts[cell]) < _MINE and self._safe_left > 1:  # the usual move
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
        """What a player sees, a string for each row: counts, `?` hidden, `F` a flag."""
        cells = "".join(
            "?" if state == _HIDDEN else "F" if state == _FLAGGED else str(self._counts[cell])
            for cell, state in enumerate(self._state)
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
        """Of a game that has ended."""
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
    """Opens a safe cell, and all around each 0. Gives how many cells that was."""
    state[first] = turn
    flood = [first]
    for cell in flood:  # it grows as we go
        count = counts[cell]
        changes.append(cell << 4 | count)
        if not count:
            for step in steps[cell]:
                if state[cell + step] <= _HIDDEN:
                    state[cell + step] = turn
                    flood.append(cell + step)
    return len(flood)


def layout_of(record: GameRecord) -> Layout:
    """With its mines where they lay after the first click."""
    mines, opened = tuple(unpack(record.mines)), tuple(unpack(record.opened))
    return Layout(record.rows, record.cols, mines, record.start, opened=opened)


def game_after(record: GameRecord, moves: int | None = None) -> Game:
    """Plays a recorded game again, as far as its first `moves` accepted moves; by default all of them."""
    layout, size = layout_of(record), record.rows * record.cols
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
