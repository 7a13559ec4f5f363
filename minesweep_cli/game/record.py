"""How a game ended, and all that is kept of it."""

from typing import Literal, NamedTuple, get_args

from minesweep_cli.game.layout import FirstClick

Outcome = Literal["won", "mine", "wrong_flags", "stalled", "timeout", "crash", "bad_move", "resigned"]
OUTCOMES: tuple[Outcome, ...] = get_args(Outcome)

# The `detail` of a game that was scored as a timeout without being played. Results files are known by its start.
NOT_PLAYED = "not played: withdrawn"
WITHDRAWN = f"{NOT_PLAYED} from this suite, after timing out on every layout that was tried"


class Fault(Exception):
    """A controller lost its game in a way that the rules of the board do not cover."""

    def __init__(self, outcome: Outcome, detail: str, our_words: str = "") -> None:
        """`detail` may quote the controller. `our_words` describes the fault without quoting it."""
        super().__init__(detail)
        self.outcome = outcome
        self.detail = detail
        self.our_words = our_words

    @classmethod
    def in_our_words(cls, outcome: Outcome, words: str) -> "Fault":
        return cls(outcome, words, our_words=words)

    def followed_by(self, text: str) -> "Fault":
        return Fault(self.outcome, self.detail + text, self.our_words)


class LoadFailure(NamedTuple):
    """Says why a controller does not load."""

    detail: str  # This is the whole account: the reason, what the controller printed, and any advice.
    reason: str  # This is the account without anything that the controller printed.
    is_unknown_parameter: bool = False  # The user named a parameter that the controller does not have.


class DamagedRecord(Exception):
    """A stored game that the rules could not have produced."""


class GameId(NamedTuple):
    layout_index: int
    repeat: int
    suite: str
    layout_name: str


class GameRecord(NamedTuple):
    layout_index: int  # This is the layout's place in the run, from 0.
    repeat: int  # from 1
    suite: str
    layout_name: str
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
    batch: int = 0  # games with one number share their timing noise; see `batch_number`
    replays: int = 0  # how often it was started again, through the machine's fault
    opened: bytes = b""  # packed cells: the layout's `opened`
    cleared: float = 0.0  # Of the safe cells that were hidden at first, this share is open at the end. A win has 1.
    # A controller can write anything into `detail`. These three hold the parts of a fault that it cannot choose freely.
    our_words: str = ""  # This is the referee's own account of the fault, if it has one.
    exception: str = ""  # This is the name of the exception, if it is a standard one.
    frames: str = ""  # Each line is a frame of the traceback whose file and line exist among the controller's files.
    bug: str = ""  # This is equal for the faults that one bug causes. It may quote the controller, and is never shown.
    withdrawn: bool = False  # The game was scored as a timeout without being played.

    @property
    def reason(self) -> str:
        return self.detail.partition("\n")[0]

    @property
    def ended_on_a_move(self) -> bool:
        """Else it ended for want of one."""
        return self.outcome in ("won", "mine", "wrong_flags")

    @property
    def deciding_move(self) -> int:
        """From 1: the last, or the one that never came."""
        return max(1, self.moves + (not self.ended_on_a_move))


def batch_number(machine: int, run: int, serial: int) -> int:
    return ((machine & 0xFFFF) << 16 | run & 0xFFFF) << 24 | serial & 0xFFFFFF


def machine_of(batch: int) -> int:
    return batch >> 40


def run_of(batch: int) -> int:
    return batch >> 24
