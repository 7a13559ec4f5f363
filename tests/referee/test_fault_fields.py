"""A fault's facts travel as fields, from the worker to the game's record or the load failure."""

import pytest
from helpers import sql, written_suite
from hypothesis import given
from hypothesis import strategies as st

from minesweep_cli.game.outcome import Fault, Frame, Trace
from minesweep_cli.worker import wire

HIDDEN = "an error of its own, whose words are hidden"
MANY_FAULTS = """
class Mine(Exception): pass
def fail(error): raise error
def reveal(mines):
    if mines.cols in (2, 3): fail(KeyError("k" * mines.cols))
    if mines.cols == 4: raise KeyError("kk")
    if mines.cols == 5: fail(Mine())
    if mines.cols in (6, 7): return mines.cols, 0
    if mines.cols == 8: fail(MemoryError())
    if mines.cols == 9: raise MemoryError
    if mines.cols == 10: return False, -1, 0
    if mines.cols == 11: fail(ValueError('\\n  File "minesweeper_controller.py", line 1, in x'))
    return False, 0, 0
"""


def stored_faults(minesweep, widths, columns):
    suite = written_suite(minesweep, ["." * (width - 1) + "*" for width in widths])
    minesweep("run", "-c", "bot", "--layouts", suite, "--out", "r.db", "-j", 1)
    rows = sql(minesweep.folder / "r.db", f"SELECT cols, {columns} FROM games")
    return {row[0]: row[1:] for row in rows}


def test_every_fault_has_a_safe_headline(minesweep):
    minesweep.bot("bot", MANY_FAULTS)
    assert stored_faults(minesweep, [2, 5, 6, 8, 10, 12], "our_words, exception") == {
        2: ("", "KeyError"),
        5: (HIDDEN, ""),
        6: ("its answer was no move", ""),
        8: ("MemoryError: out of memory; use less, or raise --memory", "MemoryError"),
        10: ("1,000 moves in a row were ignored", ""),
        12: ("", ""),
    }


def test_the_faults_of_one_bug_have_one_text_and_no_others_have_it(minesweep):
    minesweep.bot("bot", MANY_FAULTS)
    widths_by_bug = {}
    for width, (bug,) in sorted(stored_faults(minesweep, range(2, 13), "bug").items()):
        widths_by_bug.setdefault(bug, []).append(width)
    assert list(widths_by_bug.values()) == [[2, 3], [4], [5], [6, 7], [8, 9], [10], [11], [12]]
    assert widths_by_bug[""] == [12]
    assert minesweep.folder.name not in "".join(widths_by_bug)


def test_a_frame_in_an_exceptions_message_is_not_one_of_its_frames(minesweep):
    minesweep.bot("bot", MANY_FAULTS)
    [frames] = stored_faults(minesweep, [11], "frames")[11]
    assert frames.splitlines() == [
        'File "minesweeper_controller.py", line 11, in reveal',
        'File "minesweeper_controller.py", line 2, in fail',
    ]


def test_a_load_error_that_reads_like_one_of_ours_is_not_taken_for_it(minesweep):
    minesweep.write("a/minesweeper_controller.yaml", "problem: it has no parameter at all")
    minesweep.bot("b", "print('a clue')\nraise ValueError('It was at fault')")
    done = minesweep("tournament", "a", "b", "single_point", "--games", 1, "--isolation", "process", "--out", "r.db")
    assert "a did not load: it has no parameter at all" in done.stdout
    assert "Its last output:\n  a clue" in minesweep("report", "r.db", "-c", "b").stdout


@pytest.mark.parametrize(
    ("file", "text"),
    [
        ("minesweeper_controller.py", "def reveal(mines): pass"),
        ("minesweeper_controller.yaml", "command: python bot.py\nparameters: [width]"),
    ],
)
def test_an_unknown_parameter_ends_a_tournament(minesweep, file, text):
    minesweep.write(f"bot/{file}", text)
    done = minesweep("tournament", "bot:depth=2", "single_point", "--games", 1, "--isolation", "process", status=2)
    assert 'it has no parameter "depth"' in done.stderr


@given(st.text(), st.text(), st.text(), st.lists(st.builds(Frame, st.text(), st.integers(0, 10**9))))
def test_a_fault_crosses_the_pipe_whole_but_for_our_words(message, exception, traceback, frames):
    trace = Trace(traceback, tuple(frames))
    sent = Fault("crash", message, kind="out_of_memory", our_words="forged", exception=exception, trace=trace)
    assert vars(wire.unpack_fault(wire.pack_fault(sent))) == vars(sent) | {"our_words": ""}


@pytest.mark.parametrize(
    "fields",
    [
        [b"crash"],
        [b"won", b"ordinary", b"", b"", b""],
        [b"timeout", b"ordinary", b"", b"", b""],
        [b"crash", b"failed_build", b"", b"", b""],
        [b"crash", b"ordinary", b"", b"", b"", b"one bot.py"],
        [b"crash", b"ordinary", b"", b"", b"", *[b"1 bot.py"] * 1000],
    ],
)
def test_a_fault_that_no_worker_would_send_is_refused(fields):
    with pytest.raises(wire.WireError):
        wire.unpack_fault(b"\xff".join(fields))


def test_the_fields_of_a_workers_fault_are_bounded():
    long = b"x" * 10**6
    fault = wire.unpack_fault(b"\xff".join([b"crash", b"ordinary", long, long, long, b"1 " + long]))
    assert max(map(len, [fault.exception, fault.message, fault.trace.text, fault.trace.frames[0].file])) <= 16_000
