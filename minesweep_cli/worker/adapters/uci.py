"""UC Irvine's CS171 interface: `MyAI.py`. Its y counts from the bottom row, and its flags decide nothing."""

import os
import sys
from collections.abc import Iterator
from enum import Enum
from operator import index
from types import ModuleType
from typing import Any

from minesweep_cli.game.packing import OFF_BOARD, cell_of, opening, pack_move
from minesweep_cli.game.record import Fault
from minesweep_cli.worker.adapters.course import CourseAdapter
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


class Adapter(CourseAdapter):
    class_name, given = "MyAI", 5

    def __init__(self, path: str, parameters: dict[str, Any]) -> None:
        for supplied in (AI, Action):
            file = os.path.join(os.path.dirname(path), f"{supplied.__name__}.py")
            if not os.path.exists(file):
                sys.modules[supplied.__name__] = module = ModuleType(supplied.__name__)
                vars(module).update({"__file__": file, supplied.__name__: supplied})
        super().__init__(path, parameters)

    def turns(self) -> Iterator[list[int]]:
        rows, cols = self.rows, self.cols
        start = 0 if self.start is None else self.start  # it expects an open cell, and a corner is most often a 0
        bot = self.bot_class(rows, cols, self.mines, start % cols, rows - 1 - start // cols, **self.parameters)
        yield []
        if start not in self.counts:
            yield [opening(start)]
        self.uncovered.add(start)
        yield from self.win_if_cleared()
        number, moves_left, complained = self.counts[start], 2 * rows * cols + 1, False
        while moves_left:
            try:
                action = bot.getAction(number)
            except (ValueError, IndexError) as error:
                if not complained:
                    print("getAction is asked again after this:", crash(error).detail.partition("\n")[2], sep="\n")
                    complained = True
                yield [OFF_BOARD]
                continue
            kind, move = self._read(action)
            if move == OFF_BOARD:
                yield [move]
                continue
            moves_left -= 1
            number = -1
            if kind is AI.Action.UNCOVER:
                if (cell := cell_of(move)) not in self.counts:
                    yield [move]
                number = self.counts[cell]
                self.uncovered.add(cell)
                yield from self.win_if_cleared()
        raise Fault("stalled", f"used up the course's {2 * rows * cols + 1:,} moves")

    def _read(self, action: Any) -> tuple[AI.Action, int]:
        try:
            kind = AI.Action(action.getMove().value)  # it may be of the course's own enum
            if kind is AI.Action.LEAVE:
                raise Fault("resigned", "")
            return kind, pack_move(
                False, self.rows - 1 - index(action.getY()), index(action.getX()), self.rows, self.cols
            )
        except (AttributeError, TypeError, ValueError):
            raise not_a_move(action, wanted="Action(AI.Action.UNCOVER, x, y), with whole numbers") from None
