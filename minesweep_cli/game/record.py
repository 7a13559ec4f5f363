"""How a game ended, and all that is kept of it."""

from typing import Literal, NamedTuple, get_args

from minesweep_cli.game.layout import FirstClick

Outcome = Literal["won", "mine", "wrong_flags", "stalled", "timeout", "crash", "bad_move", "resigned"]
OUTCOMES: tuple[Outcome, ...] = get_args(Outcome)

# The `detail` of a game that was scored as a timeout without being played. Results files hold this very text.
WITHDRAWN = "not played: withdrawn after timing out in each of its first games"


class Fault(Exception):
    """A controller lost its game in a way that the rules of the board do not cover."""

    def __init__(self, outcome: Outcome, detail: str) -> None:
        super().__init__(detail)
        self.outcome = outcome
        self.detail = detail


class DamagedRecord(Exception):
    """A stored game that the rules could not have produced."""


class GameId(NamedTuple):
    position: int
    repeat: int
    suite: str
    layout: str


class GameRecord(NamedTuple):
    position: int  # of the layout in the run, from 0
    repeat: int  # from 1
    suite: str
    layout: str
    outcome: Outcome
    moves: int
    ignored: int
    seconds: float
    detail: str  # of a fault: a headline, then any traceback
    output: str
    slowest_answer: float
    rows: int
    cols: int
    start: int | None
    first_click: FirstClick
    mines: bytes  # packed cells, where they lay after the first click
    played: bytes  # packed accepted moves

    @property
    def reason(self) -> str:
        return self.detail.partition("\n")[0]

    @property
    def withdrawn(self) -> bool:
        return self.detail == WITHDRAWN
