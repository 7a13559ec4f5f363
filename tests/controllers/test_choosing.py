"""Tests which of one person's bots plays, and what a manifest may name."""

import pytest
from helpers import BEST_ISOLATION, WINNER, by_name, written_suite

from minesweep_cli.controllers.choosing import choose, is_skeleton

PYTHON = "class MyAI(AI):\n    def getAction(self, number: int) -> 'Action Object':\n        "


@pytest.mark.parametrize(
    ("name", "source"),
    [
        ("MyAI.py", PYTHON + "# Yours.\n        return Action(AI.Action.LEAVE)\n"),
        ("MyAI.py", PYTHON + "'''Yours.'''\n        return Action( AI.Action.LEAVE, 0, 0 )  # Yours."),
        ("MyAI.java", "public Action getAction(int number) {\n return new Action(Action.ACTION.LEAVE);\n}"),
        ("MyAI.cpp", "Agent::Action MyAI::getAction( int number )\n{\n return {LEAVE,-1,-1};\n}"),
    ],
)
def test_an_agent_that_leaves_at_once_is_a_skeleton(minesweep, name, source):
    assert is_skeleton(minesweep.write(name, source))


@pytest.mark.parametrize(
    ("name", "source"),
    [
        ("MyAI.py", PYTHON + "return next(self.plan, Action(AI.Action.LEAVE))"),
        ("MyAI.py", PYTHON + "return self.safe() or Action(AI.Action.LEAVE)"),
        ("MyAI.py", PYTHON + "return Action(AI.Action.LEAVE) if self.done else self.move()"),
        ("MyAI.py", PYTHON + "if self.todo: return self.getAction(0)\n        else: return Action(AI.Action.LEAVE)"),
        ("MyAI.py", PYTHON + "return Action(AI.Action.LEAVE)\n" + PYTHON + "return self.move()"),
        ("MyAI.java", "Action getAction(int n) { return next().orElse(new Action(ACTION.LEAVE)); }"),
        ("MyAI.cpp", "Action MyAI::getAction(int n) { return next().value_or(Action{LEAVE, 0, 0}); }"),
    ],
)
def test_an_agent_that_only_ends_by_leaving_is_no_skeleton(minesweep, name, source):
    assert not is_skeleton(minesweep.write(name, source))


def test_a_backup_is_told_by_the_folders_that_the_bots_do_not_share(minesweep):
    real = minesweep.write("bot_v2/new/MyAI.py", "short = 1")
    backup = minesweep.write("bot_v2/old/MyAI.py", "much_longer = 1")
    assert choose([backup, real], minesweep.folder, only_one=True) == ([real], {backup: "a backup"})


def test_a_manifest_may_name_any_python_file(minesweep):
    minesweep.write("all/ann/code/my_bot.py", WINNER)
    minesweep.write("all/ann/minesweeper_controller.yaml", "file: code/my_bot.py")
    minesweep.write("all/bob/notes.txt", WINNER)
    minesweep.write("all/bob/minesweeper_controller.yaml", "file: notes.txt")
    suite = written_suite(minesweep, ["...*"])
    rows = by_name(minesweep.json("tournament", "all", "--layouts", suite, *BEST_ISOLATION))
    assert rows["ann"]["wins"] == 1 and "is no controller's file" in rows["bob"]["error"]
