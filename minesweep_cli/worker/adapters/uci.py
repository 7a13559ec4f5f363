"""Plays agents that were written for UC Irvine's course CS171.

`Rules` imitates the course's own game loop, which it calls a shell, for agents in Python, Java and C++. `Adapter`
loads a Python agent from `MyAI.py`. In the course, x is the column, and y is the row counted from the bottom.
"""

import os
import sys
from collections.abc import Callable, Iterator
from enum import Enum
from operator import index
from types import ModuleType
from typing import Any, NamedTuple

from minesweep_cli.game.outcome import Fault
from minesweep_cli.game.packing import OFF_BOARD, cell_of, opening, pack_move
from minesweep_cli.worker.adapters.course import HIDDEN, CourseAdapter, load_class
from minesweep_cli.worker.adapters.native import not_a_move
from minesweep_cli.worker.tracebacks import crash


class AI:
    """Stands in for the base class of agents in the course's `AI.py`, for an agent that lacks that file."""

    class Action(Enum):
        LEAVE = 0
        UNCOVER = 1
        FLAG = 2
        UNFLAG = 3

    def __init__(self, *arguments: Any, **named: Any) -> None: ...


class Action:
    """Stands in for the class in the course's `Action.py`. An agent returns an instance of it as its move."""

    def __init__(self, action: AI.Action, x: int = 1, y: int = 1) -> None:
        self._action = action
        self._x = x
        self._y = y

    def getMove(self) -> AI.Action:
        return self._action

    def getX(self) -> int:
        return self._x

    def getY(self) -> int:
        return self._y


class Shell(NamedTuple):
    """Holds the rules that differ between the course's game loops for Python, Java and C++."""

    origin: int  # This is the number of the first row and the first column.
    extra_moves: int | None  # An agent has 2 * rows * cols moves and this many more. None means that there is no limit.
    wins_only_on_leave: bool  # An agent that has cleared the board must still answer LEAVE to win.
    retries: bool  # After a move off the board, the agent is asked again. Otherwise that move loses the game.


SHELLS = {
    "uci": Shell(origin=0, extra_moves=1, wins_only_on_leave=False, retries=True),
    "uci_java": Shell(origin=1, extra_moves=None, wins_only_on_leave=False, retries=False),
    "uci_cpp": Shell(origin=0, extra_moves=0, wins_only_on_leave=True, retries=False),
}
_MOVES_PER_CELL = 50  # We set this limit where the course sets none, so that an agent in a loop ends as stalled.
_NO_NUMBER = -1  # An agent is told this in place of a count if its last action did not uncover a cell.


class Rules(CourseAdapter):
    """Runs an agent's games by the rules of one of the course's game loops, which the course calls shells.

    `new_agent` is the agent's constructor. In the course, flags can be removed and do not affect the result, so an
    agent's flags are never sent to the referee.
    """

    def __init__(self, shell: Shell, new_agent: Callable[..., Any]) -> None:
        self._shell = shell
        self._new_agent = new_agent

    def turns(self) -> Iterator[list[int]]:
        # An agent expects an open cell. If the layout has none, it gets a corner, which is most often a 0.
        start = 0 if self.start is None else self.start
        row, col = divmod(start, self.cols)
        origin = self._shell.origin
        agent = self._new_agent(self.rows, self.cols, self.mines, col + origin, self.rows - 1 - row + origin)
        yield []
        if self.counts[start] == HIDDEN:
            yield [opening(start)]
        self.uncovered.add(start)
        yield from self._ask_until_the_end(agent, self.counts[start])

    def _ask_until_the_end(self, agent: Any, number: int) -> Iterator[list[int]]:
        """Ask the agent for actions until the game ends, and yield the packed moves that the referee must see.

        `number` is the count that the start cell shows, which the agent is told first.
        """
        shell = self._shell
        limit = self._move_limit()
        moves = 0
        has_shown_an_error = False
        while True:
            if not shell.wins_only_on_leave:
                yield from self.win_if_cleared()
            if moves == limit:
                raise Fault("stalled", f"used up the course's {limit:,} moves")
            try:
                action = agent.getAction(number)
            except (ValueError, IndexError) as error:
                # The course's Python shell takes these two errors for a move off the board, and asks again.
                if not has_shown_an_error:
                    print("getAction is asked again after this:", crash(error).trace.text, sep="\n")
                    has_shown_an_error = True
                yield [OFF_BOARD]
                continue
            kind, move = self._read(action)
            if kind is AI.Action.LEAVE:
                yield from self.win_if_cleared()
                raise Fault("resigned")
            if move == OFF_BOARD:
                if not shell.retries:
                    raise Fault("bad_move", f"got x {action.getX()}, y {action.getY()}, which is off the board")
                yield [move]
                continue
            moves += 1
            number = _NO_NUMBER
            if kind is AI.Action.UNCOVER:
                cell = cell_of(move)
                if self.counts[cell] == HIDDEN:
                    yield [move]
                number = self.counts[cell]
                self.uncovered.add(cell)

    def _move_limit(self) -> int:
        cell_count = self.rows * self.cols
        if self._shell.extra_moves is None:
            return _MOVES_PER_CELL * cell_count
        return 2 * cell_count + self._shell.extra_moves

    def _read(self, action: Any) -> tuple[AI.Action, int]:
        """Return the kind of an agent's action, and the packed move that would open its cell."""
        try:
            kind = AI.Action(action.getMove().value)  # The agent may use the enum of the course's own `AI.py`.
            if kind is AI.Action.LEAVE:
                return kind, OFF_BOARD
            x = index(action.getX()) - self._shell.origin
            y = index(action.getY()) - self._shell.origin
            return kind, pack_move(False, self.rows - 1 - y, x, self.rows, self.cols)
        except (AttributeError, TypeError, ValueError):
            raise not_a_move(action, wanted="Action(AI.Action.UNCOVER, x, y), with whole numbers") from None


class Adapter(Rules):
    """Loads the class `MyAI` from a Python agent's file, and runs its games.

    If the agent's folder lacks the course's `AI.py` or `Action.py`, this adapter supplies a stand-in for that module.
    """

    def __init__(self, path: str, parameters: dict[str, Any]) -> None:
        for stand_in in (AI, Action):
            name = stand_in.__name__
            file = os.path.join(os.path.dirname(path), f"{name}.py")
            if not os.path.exists(file):
                module = ModuleType(name)
                module.__file__ = file
                setattr(module, name, stand_in)
                sys.modules[name] = module
        super().__init__(SHELLS["uci"], load_class(path, "MyAI", parameters, given=5))
