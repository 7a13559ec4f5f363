"""UC Irvine's CS171: its rules for all three languages, and `MyAI.py`. Its y counts from the bottom row."""

import os
import sys
from collections.abc import Callable, Iterator
from enum import Enum
from operator import index
from types import ModuleType
from typing import Any, NamedTuple

from minesweep_cli.game.packing import OFF_BOARD, cell_of, opening, pack_move
from minesweep_cli.game.record import Fault
from minesweep_cli.worker.adapters.course import HIDDEN, CourseAdapter, load_class
from minesweep_cli.worker.adapters.native import not_a_move
from minesweep_cli.worker.tracebacks import crash


class AI:
    class Action(Enum):
        LEAVE = 0
        UNCOVER = 1
        FLAG = 2
        UNFLAG = 3

    def __init__(self, *arguments: Any, **named: Any) -> None: ...


class Action:
    def __init__(self, action: AI.Action, x: int = 1, y: int = 1) -> None:
        self._action, self._x, self._y = action, x, y

    def getMove(self) -> AI.Action:
        return self._action

    def getX(self) -> int:
        return self._x

    def getY(self) -> int:
        return self._y


class Shell(NamedTuple):
    """How the course's own shell for one language differs from the others."""

    origin: int  # the first row and column
    extra_moves: int | None  # its limit beyond 2 * rows * cols, if it has one
    wins_only_on_leave: bool
    retries: bool  # a move off the board


SHELLS = {
    "uci": Shell(origin=0, extra_moves=1, wins_only_on_leave=False, retries=True),
    "uci_java": Shell(origin=1, extra_moves=None, wins_only_on_leave=False, retries=False),
    "uci_cpp": Shell(origin=0, extra_moves=0, wins_only_on_leave=True, retries=False),
}
_ENDLESS = 50  # moves for each cell, where a shell sets no limit


class Rules(CourseAdapter):
    def __init__(self, shell: Shell, new_agent: Callable[..., Any]) -> None:
        self._shell, self._new_agent = shell, new_agent

    def turns(self) -> Iterator[list[int]]:
        rows, cols, shell = self.rows, self.cols, self._shell
        start = 0 if self.start is None else self.start  # it expects an open cell, and a corner is most often a 0
        agent = self._new_agent(
            rows, cols, self.mines, start % cols + shell.origin, rows - 1 - start // cols + shell.origin
        )
        yield []
        if self.counts[start] == HIDDEN:
            yield [opening(start)]
        self.uncovered.add(start)
        limit = rows * cols * _ENDLESS if shell.extra_moves is None else 2 * rows * cols + shell.extra_moves
        number, moves, complained = self.counts[start], 0, False
        while True:
            if not shell.wins_only_on_leave:
                yield from self.win_if_cleared()
            if moves == limit:
                raise Fault("stalled", f"used up the course's {limit:,} moves")
            try:
                action = agent.getAction(number)
            except (ValueError, IndexError) as error:
                if not complained:
                    print("getAction is asked again after this:", crash(error).trace.text, sep="\n")
                    complained = True
                yield [OFF_BOARD]
                continue
            kind, move = self._read(action)
            if kind is AI.Action.LEAVE:
                yield from self.win_if_cleared()
                raise Fault("resigned", "")
            if move == OFF_BOARD:
                if not shell.retries:
                    raise Fault("bad_move", f"got x {action.getX()}, y {action.getY()}, which is off the board")
                yield [move]
                continue
            number, moves = -1, moves + 1
            if kind is AI.Action.UNCOVER:
                cell = cell_of(move)
                if self.counts[cell] == HIDDEN:
                    yield [move]
                number = self.counts[cell]
                self.uncovered.add(cell)

    def _read(self, action: Any) -> tuple[AI.Action, int]:
        try:
            kind = AI.Action(action.getMove().value)  # it may be of the course's own enum
            if kind is AI.Action.LEAVE:
                return kind, OFF_BOARD
            x, y = index(action.getX()) - self._shell.origin, index(action.getY()) - self._shell.origin
            return kind, pack_move(False, self.rows - 1 - y, x, self.rows, self.cols)
        except (AttributeError, TypeError, ValueError):
            raise not_a_move(action, wanted="Action(AI.Action.UNCOVER, x, y), with whole numbers") from None


class Adapter(Rules):
    def __init__(self, path: str, parameters: dict[str, Any]) -> None:
        for supplied in (AI, Action):
            file = os.path.join(os.path.dirname(path), f"{supplied.__name__}.py")
            if not os.path.exists(file):
                sys.modules[supplied.__name__] = module = ModuleType(supplied.__name__)
                vars(module).update({"__file__": file, supplied.__name__: supplied})
        super().__init__(SHELLS["uci"], load_class(path, "MyAI", parameters, given=5))
