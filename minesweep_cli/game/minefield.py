"""This module applies moves to a board, by the rules of the 2019 contest's host program.

The kernel's `minefield.h` is its twin. Change both or neither.
"""

from collections.abc import Iterable

from minesweep_cli.game.layout import Layout, steps
from minesweep_cli.game.outcome import Outcome
from minesweep_cli.game.packing import ALL_UNCOVERED, FLAG, pack

_HIDDEN, _FLAGGED = 0, -1
_MINE = 16  # This is added to the count of a cell that is itself a mine.
_SIGNS = {_HIDDEN: "?", _FLAGGED: "F"}


class Minefield:
    """Holds the mines of one game and the state of each cell, and applies the player's moves to them.

    A move takes time in proportion to the cells that it changes, not to the size of the board.
    """

    def __init__(self, layout: Layout, floods_win: bool, checks_flags: bool, stall_limit: int) -> None:
        """Begin a game, and open the cells that the layout gives the player. `rules.Game` describes the arguments."""
        self.layout = layout
        self.stall_limit = stall_limit
        self.mines = layout.mines
        self.outcome: Outcome | None = None
        self.played: list[int] = []  # These are the packed moves that had an effect.
        self.ignored = 0  # This many moves had no effect.
        self.changes: list[int] = []  # The last call of `play` made these changes. At first they are the given cells.
        self.floods_win = floods_win
        self.checks_flags = checks_flags
        self._size = size = layout.rows * layout.cols
        self.safe_left = size - len(layout.mines)  # This many safe cells are not open yet.
        self._steps = steps(layout.rows, layout.cols)
        # A cell's state is _HIDDEN, _FLAGGED, or the number of the turn that opened it. A move on a cell that the same
        # turn has opened is skipped, and does not count as ignored: the controller could not know of the flood.
        self._state = [_HIDDEN] * size
        self._turn = 1
        self._counts: list[int] = []  # This stays empty until the mines are laid, as the first click may move them.
        self._flags_left = len(layout.mines)
        self._wrong_flag = False
        self.ignored_in_a_row = 0
        if given := layout.given:
            self._lay_mines()
            for cell in given:
                if self._state[cell] == _HIDDEN:
                    self._open(cell)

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
                self.ignored_in_a_row = 0
                if move & 1:
                    self._flag(cell)
                else:
                    self._open(cell)
            elif move == ALL_UNCOVERED and not self.safe_left:
                self.outcome = "won"
            elif not on_board or state[cell] != self._turn:
                self.ignored += 1
                self.ignored_in_a_row += 1
                if self.ignored_in_a_row >= self.stall_limit:
                    self.outcome = "stalled"

    def packed_moves(self) -> bytes:
        """Return the moves that had an effect, in the form in which a GameRecord holds them."""
        return pack(self.played)

    def signs(self) -> str:
        """Return a character for each cell: a digit, `?` for a hidden cell or `F` for a flag."""
        return "".join(
            _SIGNS[state] if state in _SIGNS else str(self._counts[cell]) for cell, state in enumerate(self._state)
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
        is_the_last_flag = self._flags_left <= 0
        if self._wrong_flag and (is_the_last_flag or self.checks_flags):
            self.outcome = "wrong_flags"
        elif is_the_last_flag and not self.checks_flags:
            self.outcome = "won"

    def _open(self, first: int) -> None:
        """Open a cell. If it is safe, also open every neighbour of each 0 that appears."""
        state, counts, turn = self._state, self._counts, self._turn
        if counts[first] >= _MINE:
            self.outcome = "mine"
            return
        state[first] = turn
        flood = [first]
        for cell in flood:  # The list grows during the loop.
            count = counts[cell]
            self.changes.append(cell << 4 | count)
            if not count:
                for step in self._steps[cell]:
                    if state[cell + step] <= _HIDDEN:  # A flood opens flagged cells too.
                        state[cell + step] = turn
                        flood.append(cell + step)
        self.safe_left -= len(flood)
        if not self.safe_left and self.floods_win:
            self.outcome = "won"
