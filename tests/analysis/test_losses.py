"""Tests that `explain` and `replay` work from a results file alone."""

import os
import shlex
import shutil

import pytest
from helpers import linux_only, wait_for

SUITE = """
layouts:
  - {name: missed_safe, start: [0, 1], grid: ['*....']}
  - {name: proven_mine, start: [0, 0], grid: ['.*..*.']}
  - {name: risky, start: [0, 1], grid: ['*...*..']}
  - {name: forced, start: [0, 1], grid: ['*..']}
  - {name: flags, grid: ['.*......']}
  - {name: crashes, grid: ['*...']}
"""
BOT = """
def reveal(mines):
    print("thinking")
    return {5: (False, 0, 0), 6: (False, 0, 1), 7: (False, 0, 0), 3: (False, 0, 0), 8: (True, 0, 0)}[mines.cols]
"""


@pytest.fixture
def lost(minesweep):
    """Store a run that loses in six different ways, and then delete its controller and its suite."""
    minesweep.write("s.yaml", SUITE)
    minesweep.bot("bot", BOT)
    minesweep("run", "-c", "bot", "--layouts", "s.yaml", "--out", "r.db")
    shutil.rmtree(minesweep.folder / "bot")
    (minesweep.folder / "s.yaml").unlink()
    return minesweep


def test_each_loss_gets_its_cause(lost):
    report = lost.json("explain", "r.db")
    assert [(loss["layout"], loss["cause"], loss["risk"]) for loss in report["losses"]] == [
        ("missed_safe", "blunder", 0.5),
        ("proven_mine", "blunder", 1),
        ("risky", "risky_guess", 0.5),
        ("forced", "forced_guess", 0.5),
        ("flags", "wrong_flags", None),
        ("crashes", "crash", None),
    ]
    [totals] = report["controllers"]
    assert (totals["mines_hit"], totals["mines_expected"], totals["luck"]) == (4, 2.5, -1.5)
    assert totals["causes"]["blunder"] == 2


def test_the_table_leads_to_a_replay(lost):
    lines = lost("explain", "r.db").stdout.splitlines()
    assert max(map(len, lines)) <= 80
    loss = "Layout missed_safe, blunder: move 1 opens (0, 0), at 50.0% risk; (0, 3) was provably safe"
    assert loss in " ".join(" ".join(lines).split())
    replay = lost(*shlex.split(lines[-1])[1:]).stdout
    assert replay.startswith('bot on layout "proven_mine"')  # The most needless risk comes first.
    assert "1  open (0, 1)\n" in replay and "0  1 X ? ? * ?" in replay


@pytest.mark.parametrize("layout", ["risky", "#3", "s/risky"])
def test_one_layout_is_explained_alone(lost, layout):
    report = lost.json("explain", "r.db", "--layout", layout)
    assert [loss["layout"] for loss in report["losses"]] == ["risky"]
    assert report["controllers"][0]["games"] == 1 and not report["blunders"]


def test_a_layout_that_was_not_played_is_refused(lost):
    told = lost("explain", "r.db", "--layout", "nowhere", status=2).stderr
    assert 'holds no game on layout "nowhere"' in told and "'#3'" in told


def test_replay_gives_probabilities_and_output_on_request(lost):
    done = lost("replay", "r.db", "--layout", "risky", "--probabilities", "--verbose")
    assert "50.0% risk; (0, 3) had 25.0%" in done.stdout and "Before the last move" in done.stdout
    assert "thinking" in done.stderr and "thinking" not in done.stdout
    assert "KeyError" in lost("replay", "r.db", "--layout", "#6").stdout
    assert 'holds no game on layout "x"' in lost("replay", "r.db", "--layout", "x", status=2).stderr
    assert "its controllers are bot" in lost("replay", "r.db", "-c", "nobody", status=2).stderr


def test_exact_only_makes_forced_guesses_and_its_luck_evens_out(minesweep):
    minesweep("run", "-c", "exact", "--layouts", "beginner", "--games", 1000, "--out", "r.db")
    [totals] = minesweep.json("explain", "r.db")["controllers"]
    assert list(totals["causes"]) == ["forced_guess"]
    assert abs(totals["luck"]) < 3 * totals["mines_expected"] ** 0.5  # A protected first click is no risk.


@linux_only
def test_a_terminal_steps_forward_and_back(lost):
    import termios

    screen, terminal = os.openpty()

    def frame_after(key):
        os.write(screen, key)
        seen = b""
        while not seen.endswith(b"q quit"):
            seen += os.read(screen, 4096)
        wait_for(lambda: not termios.tcgetattr(terminal)[3] & termios.ICANON)  # The command is waiting for a key.
        return seen.decode()

    with lost.start("replay", "r.db", "--layout", "risky", stdin=terminal, stdout=terminal) as replay:
        assert "move 0 of 1" in frame_after(b"")
        assert "mine after 1 move" in frame_after(b"\x1b[C")
        assert "move 0 of 1" in frame_after(b"\x1b[C\x1b[D")
        assert "25%" in frame_after(b"p")
        os.write(screen, b"q")
        assert replay.wait(30) == 0
    os.close(screen)
    os.close(terminal)
