"""A program in any language can play through lines of text, and nothing that it sends can harm the referee."""

import json
import os
import struct
from contextlib import suppress

import pytest
from helpers import easy_suite, outcomes
from hypothesis import given
from hypothesis import strategies as st

from minesweep_cli.game.outcome import Fault
from minesweep_cli.referee.piped import read_moves
from minesweep_cli.worker import wire

BOT = """
import os, sys
def say(text): os.write(1, text.encode())
for line in sys.stdin:
    if line.startswith(("minesweep 1", "game")): say("ready\\r\\n")
    elif line == "go\\n":
        {go}
    else: print(line.strip() * 9, flush=True)
"""


def play(minesweep, go, *options, suite=None):
    minesweep.write("bot/minesweeper_controller.yaml", "Command: python bot.py")
    minesweep.write("bot/bot.py", BOT.format(go=go))
    suite = suite or easy_suite(minesweep, 2)
    done = minesweep("run", "-c", "bot", "--layouts", suite, "--per-game", "--format", "json", "-j", 1, *options)
    return json.loads(done.stdout), done.stderr


@pytest.mark.parametrize(
    ("go", "outcome", "message"),
    [
        (r"say('thinking\n\n\ufeffOPEN 0  0\r\n')", "won", ""),
        (r"say('open 9 9 flag 0 3 flag 1 3\n')", "won", ""),
        (r"say('open 0 0\nopen 0 3\n')", "won", ""),
        (r"say('resign\n')", "resigned", ""),
        (r"say('open 0, 0\n')", "bad_move", "got 'open 0, 0'"),
        (r"say('crash no idea\n')", "crash", "no idea"),
        ("sys.exit('fatal words')", "crash", "fatal words"),
        ("say('open 0 0')", "timeout", "flush"),
        (r"say('0 0\n')", "timeout", "no answer counts as output"),
        (r"while True: say('chatter\n')", "timeout", "chatter"),
        ("while True: say('x' * 99999)", "crash", "without a newline"),
    ],
)
def test_answers(minesweep, go, outcome, message):
    report, told = play(minesweep, go, "--move-timeout", 0.5 if outcome == "timeout" else 10)
    assert outcomes(report) == [outcome] * 2
    assert message in told


def test_a_bot_that_prints_while_it_reads_a_large_turn_does_not_block(minesweep):
    minesweep.write("big.yaml", "rows: 200\ncols: 200\nstart: [99, 99]\nmines: [[0, 1], [1, 0], [1, 1]]")
    report, _ = play(minesweep, r"say('open 0 0\n')", "--isolation", "none", suite="big.yaml")
    assert outcomes(report) == ["won"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("comand: x", 'did you mean "command"'),
        ("command:", "there is no command"),
        ("command: x\nprotocol: 2", "upgrade minesweep"),
        ("command: ./bot", "build it first"),
        ("command: minesweeper_controller.yaml", "chmod +x"),
        ("command: [no-such-program, x]", "nor on the PATH"),
        ("command: [python, -c, 'input(); input()']", "flush"),
    ],
)
def test_a_command_that_does_not_start(minesweep, text, message):
    minesweep.write("bot/minesweeper_controller.yaml", text)
    assert message in minesweep("run", "-c", "bot", "--load-timeout", 1, status=2).stderr


@given(st.lists(st.sampled_from([b"open", b"flag", b"1", b"-2", b"9" * 5000, b"resign"]) | st.binary(), max_size=7))
def test_any_line_is_moves_or_a_fault(words):
    try:
        assert all(-1 <= move < 2 * 12 for move in read_moves(b" ".join(words), 3, 4))
    except Fault as fault:
        assert fault.outcome in ("bad_move", "resigned")


@given(st.integers(0, 9), st.integers(0, 40) | st.integers(0, 2**32 - 1), st.binary(max_size=40), st.integers(0, 48))
def test_any_bytes_from_a_worker_are_a_message_or_a_clean_error(kind, length, payload, cut):
    data = (struct.pack("<II", kind, length) + payload)[:cut]
    reader, writer = os.pipe()
    os.write(writer, data)
    os.close(writer)
    message = None
    with suppress(EOFError, wire.WireError):
        message = wire.receive(reader)
    os.close(reader)
    assert message == ((kind, data[8:]) if 1 <= kind <= 7 and len(data) == 8 + length else None)
