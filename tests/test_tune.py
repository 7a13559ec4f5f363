"""Runs examples/tune.py as a user would."""

import subprocess
import sys

import pytest
from helpers import ROOT

pytest.importorskip("optuna", reason="needs optuna")

# With a `skill` of 1 or more, this opens every provably safe cell. Otherwise it opens the first hidden cell.
SKILLED = """
from minesweep_cli.solver import Solver

class Bot:
    def __init__(self, skill=0, idle=0):
        assert isinstance(skill, int)
        self.skill = skill

    def reveal(self, mines):
        rows = ["".join(str(cell.mine_count_hint) if cell.is_revealed else "?" for cell in row) for row in mines]
        safe = Solver.from_rows(rows, mines.mine_count).safe_cells() if self.skill else []
        return [(False, *cell) for cell in safe or [divmod("".join(rows).index("?"), mines.cols)]]
"""


def tune(shell, *words, status=0):
    command = [sys.executable, ROOT / "examples/tune.py", "--trials", "2", "--games", "10", *words]
    done = subprocess.run(command, cwd=shell.folder, capture_output=True, encoding="utf-8", timeout=120)
    assert done.returncode == status, done.stderr
    return done


def test_the_example_bot_is_tuned_alike_each_time_and_a_few_games_confirm_nothing(minesweep):
    printed = tune(minesweep).stdout
    assert "Best in the search: penalty=" in printed and "Not confirmed" in printed
    assert tune(minesweep).stdout == printed and not list(minesweep.folder.iterdir())


def test_a_real_gain_of_a_users_bot_is_confirmed(minesweep):
    minesweep.bot("bot", SKILLED)
    printed = tune(minesweep, "--bot", "bot:idle=1", "--parameter", "skill", "--range", "1", "3", "--whole").stdout
    assert printed.splitlines()[-1].startswith("Confirmed")


def test_a_wrong_parameter_gets_an_error_and_no_traceback(minesweep):
    told = tune(minesweep, "--parameter", "depth", status=1).stderr
    assert 'has no parameter "depth"' in told and "Traceback" not in told
