"""Describes how a game ended: its outcome, the controller's fault if there was one, and the record that is stored."""

from typing import Literal, NamedTuple, get_args

from minesweep_cli.game.layout import FirstClick

Outcome = Literal["won", "mine", "wrong_flags", "stalled", "timeout", "crash", "bad_move", "resigned"]
OUTCOMES: tuple[Outcome, ...] = get_args(Outcome)

# WITHDRAWN is the `detail` of a game that was scored as a timeout without being played. In an older results file, such
# a game can be recognised only by a `detail` that starts with NOT_PLAYED.
NOT_PLAYED = "not played: withdrawn"
WITHDRAWN = f"{NOT_PLAYED} from this suite, after timing out on every layout that was tried"

# A fault has a kind of its own only if some code treats it differently from other faults with the same outcome.
Kind = Literal["ordinary", "out_of_memory", "unknown_parameter", "slow_compiler"]


class Frame(NamedTuple):
    """Names the source file and the line of one call in a stack trace."""

    file: str
    line: int


class Trace(NamedTuple):
    """Says where in its code a controller was when it failed. The controller can forge all of it."""

    # This is a Python stack trace as the user sees it. It is empty if the frames were found in the controller's output.
    text: str = ""
    frames: tuple[Frame, ...] = ()
    # Java and .NET list the innermost call first, and Python lists it last.
    is_innermost_first: bool = False
    # A Python worker prints its stack when a signal ends it. Such a trace stands in for the controller's last output.
    is_from_a_signal: bool = False


_NO_TRACE = Trace()


class Fault(Exception):
    """Raised when a controller fails to load, or loses a game in a way that the rules of the board do not cover.

    The code that notices the fault fills in what it knows, and the referee adds the rest. Only `our_words` is certain
    to hold nothing that the controller chose. Code reads the separate fields, and `detail` joins them for the user.
    """

    def __init__(
        self,
        outcome: Outcome,
        message: str = "",
        *,
        kind: Kind = "ordinary",
        our_words: str = "",
        exception: str = "",
        trace: Trace = _NO_TRACE,
    ) -> None:
        super().__init__(outcome, message)
        self.outcome = outcome
        self.kind = kind
        # The message says what went wrong. It may quote the controller, or be wholly the controller's words.
        self.message = message
        # These words say what went wrong without quoting the controller. They may be empty.
        self.our_words = our_words
        # This is the name that the controller gave for the class of its exception, if it raised one.
        self.exception = exception
        self.trace = trace
        # These are the last lines that the controller printed, if they may explain the fault.
        self.last_output: list[str] = []
        # Each of these lines tells the user how the fault might be mended.
        self.advice: list[str] = []

    @classmethod
    def in_our_words(cls, outcome: Outcome, words: str) -> "Fault":
        """Return a fault whose message quotes nothing of the controller's."""
        return cls(outcome, words, our_words=words)

    @property
    def message_and_trace(self) -> str:
        """Return the message, followed by the Python stack trace if there is one."""
        if self.trace.text:
            return f"{self.message}\n{self.trace.text}"
        return self.message

    @property
    def detail(self) -> str:
        """Return the whole text that the user sees: the message, the stack trace, the last output and the advice."""
        lines = [self.message_and_trace]
        if self.last_output:
            lines.append("Its last output:")
            lines += [f"  {line}" for line in self.last_output]
        return "\n".join(lines + self.advice)


class LoadFailure(NamedTuple):
    """Says why a controller does not load."""

    detail: str  # This is the whole account: the reason, what the controller printed, and any advice.
    reason: str  # This is the account without anything that the controller printed.
    is_unknown_parameter: bool = False  # The user named a parameter that the controller does not have.


class DamagedRecord(Exception):
    """Raised for a stored game that could not have been played by the rules."""


class GameId(NamedTuple):
    """Identifies one of a controller's games in a run. A GameRecord begins with the same fields."""

    layout_index: int
    repeat: int
    suite: str
    layout_name: str


class GameRecord(NamedTuple):
    """Holds all that is kept of one game. The fields are the columns of a results file, in this order.

    The fields of type `bytes` hold lists of cells or moves, which `game.packing.unpack` reads.
    """

    layout_index: int  # This is the layout's place in the run, from 0.
    repeat: int  # This is 1 the first time that the controller plays the layout, 2 the second time, and so on.
    suite: str
    layout_name: str
    outcome: Outcome
    moves: int  # This counts the moves that were accepted.
    ignored: int  # This counts the moves that were off the board, or on an open or flagged cell.
    seconds: float  # This is the total time of the controller's answers.
    detail: str  # If there was a fault, this is its whole text: a headline, and then any stack trace and advice.
    output: str  # This is the start and the end of what the controller printed.
    slowest_answer: float
    rows: int
    cols: int
    start: int | None  # The referee opened this cell before the first move.
    first_click: FirstClick
    mines: bytes  # These are the cells of the mines, as they lay after the first click.
    played: bytes  # These are the moves that were accepted.
    batch: int = 0  # Games with the same number were played together, and share their timing noise.
    replays: int = 0  # The game was started again this many times, through the machine's fault.
    opened: bytes = b""  # The referee opened these cells before the first move, as well as `start`.
    cleared: float = 0.0  # Of the safe cells that were hidden at first, this share is open at the end. A win has 1.
    # A controller can write anything into `detail`, even the board. The next three fields hold the parts of a fault
    # that it cannot choose freely. A record with a `detail` has `our_words`, `exception` or both.
    our_words: str = ""  # This is the referee's own account of the fault.
    exception: str = ""  # This is the name of the exception, if it is a standard one.
    frames: str = ""  # Each line is a frame of the traceback whose file and line exist among the controller's files.
    bug: str = ""  # This is equal for the faults that one bug causes. It may quote the controller, and is never shown.
    withdrawn: bool = False  # The game was scored as a timeout without being played.

    @property
    def reason(self) -> str:
        """Return the first line of the fault's text, or an empty string if there was no fault."""
        return self.detail.partition("\n")[0]

    @property
    def ended_on_a_move(self) -> bool:
        """Tell whether a move decided the game. Any other game ended because no valid move came."""
        return self.outcome in ("won", "mine", "wrong_flags")

    @property
    def deciding_move(self) -> int:
        """Return the number, from 1, of the move that ended the game, or of the move that failed to come."""
        if self.ended_on_a_move:
            return max(1, self.moves)
        return self.moves + 1


def batch_number(machine: int, run: int, serial: int) -> int:
    """Return a number for a batch of games: 16 bits for the machine, 16 for the run, and 24 for the serial number."""
    return (machine & 0xFFFF) << 40 | (run & 0xFFFF) << 24 | (serial & 0xFFFFFF)


def machine_of(batch: int) -> int:
    """Return the part of a batch's number that is equal for all batches that one machine played."""
    return batch >> 40


def run_of(batch: int) -> int:
    """Return the part of a batch's number that is equal for all batches that one machine played in one run."""
    return batch >> 24
