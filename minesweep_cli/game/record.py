"""Defines the records that the referee hands to the runner: one for each game, or one for a failure to load."""

from typing import NamedTuple

from minesweep_cli.game.layout import FirstClick
from minesweep_cli.game.outcome import Outcome

# This is the `detail` of a game that was scored as a timeout without being played.
WITHDRAWN = "not played: withdrawn from this suite, after timing out on every layout that was tried"
_MAX_QUICKLY_JUDGED_CELLS = 40_000  # On a larger board, the solver would take seconds for one game.


class LoadFailure(NamedTuple):
    """Says why a controller does not load."""

    detail: str  # This is the whole account: the reason, what the controller printed, and any advice.
    reason: str  # This is the account without anything that the controller printed.
    is_unknown_parameter: bool = False  # The user named a parameter that the controller does not have.
    lacks_a_tool: bool = False  # The machine lacks the compiler or interpreter of the controller's language.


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
    replays: int = 0  # The game was restarted this many times because the machine, not the controller, failed.
    opened: bytes = b""  # The referee opened these cells before the first move, as well as `start`.
    cleared: float = 0.0  # Of the safe cells that were hidden at first, this share is open at the end. A win has 1.
    checks_flags: bool = False  # A wrong flag would have lost at once, so the player knew each flag to be right.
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
    def is_quick_to_judge(self) -> bool:
        """Tell whether the board is small enough for a report to ask the solver about it, without being told to."""
        return self.rows * self.cols <= _MAX_QUICKLY_JUDGED_CELLS

    @property
    def ended_on_a_move(self) -> bool:
        """Tell whether a move ended the game, by winning it, hitting a mine or losing by a wrong flag.

        Every other game ended because the controller failed to make a further valid move.
        """
        return self.outcome in ("won", "mine", "wrong_flags")

    @property
    def was_lost_by_its_last_move(self) -> bool:
        """Tell whether the last move hit a mine, or was a wrong flag under rules that check each flag at once."""
        return self.outcome == "mine" or (self.outcome == "wrong_flags" and bool(self.checks_flags))

    @property
    def deciding_move(self) -> int:
        """Return the number of the move that ended the game, counted from 1.

        If the game ended because the controller failed to make a valid move, return the number that its next move would
        have had.
        """
        if self.ended_on_a_move:
            return max(1, self.moves)
        return self.moves + 1


def batch_number(machine: int, run: int, serial: int) -> int:
    """Return a number for a batch of games: 16 bits for the machine, 16 for the run, and 24 for the serial number."""
    return (machine & 0xFFFF) << 40 | (run & 0xFFFF) << 24 | (serial & 0xFFFFFF)


def machine_of(batch: int) -> int:
    """Return the bits of a batch number that identify the machine that played the batch of games."""
    return batch >> 40


def run_of(batch: int) -> int:
    """Return the bits of a batch number that identify the run that the batch belongs to, and the machine."""
    return batch >> 24
