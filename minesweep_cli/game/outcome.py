"""Defines the ways in which a game can end, and the Fault that explains a loss by the controller's own failure.

This is kept apart from `record.py` because every worker imports it, and the classes there would slow a worker's start.
"""

from typing import Literal, NamedTuple, get_args

Outcome = Literal["won", "mine", "wrong_flags", "stalled", "timeout", "crash", "bad_move", "resigned"]
OUTCOMES: tuple[Outcome, ...] = get_args(Outcome)
# A game with one of these outcomes was lost by a fault. Giving up is a choice, and so is no fault.
FAULTS: tuple[Outcome, ...] = ("stalled", "timeout", "crash", "bad_move")

# A fault has a kind of its own only if some code treats it differently from other faults with the same outcome.
Kind = Literal["ordinary", "out_of_memory", "unknown_parameter", "missing_tool", "failed_build", "segmentation_fault"]


class Frame(NamedTuple):
    """Names the source file and the line of one call in a stack trace."""

    file: str
    line: int


class Trace(NamedTuple):
    """Holds the stack trace of a controller's failure. The controller can forge every field, so none can be trusted."""

    # This is a Python stack trace as the user sees it. It is empty if the frames were found in the controller's output.
    text: str = ""
    frames: tuple[Frame, ...] = ()
    # Java and .NET list the innermost call first, and Python lists it last.
    is_innermost_first: bool = False
    # A Python worker prints its stack when a signal ends it. Such a trace stands in for the controller's last output.
    is_from_a_signal: bool = False


_NO_TRACE = Trace()


class Fault(Exception):
    """Raised when a controller fails to load, or loses a game by a failure such as a crash, a timeout or a bad answer.

    The code that notices the fault fills in the fields that it knows, and the referee adds the rest. `our_words` is the
    only field that is certain to hold no text chosen by the controller. Other code reads the separate fields, and
    `detail` joins them into one text for the user.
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
        """Return a fault whose message, `words`, was written by minesweep and holds no text from the controller."""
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
