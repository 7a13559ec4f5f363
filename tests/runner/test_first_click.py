"""`--first-click`, and the opening on which CS171 agents rely."""

import shlex

import pytest
from helpers import sql

AGENT = """
from AI import AI
from Action import Action
class MyAI(AI):
    def getAction(self, number):
        return Action(AI.Action.LEAVE)
"""
BEGINNER = ("--layouts", "beginner", "--games", 3)
UPDATE = ("--out", "r.db", "--update")


@pytest.fixture
def course(minesweep):
    minesweep.write("agent/MyAI.py", AGENT)
    return minesweep


def rules(shell, file="r.db"):
    return {rule for (rule,) in sql(shell.folder / file, "SELECT first_click FROM games")}


@pytest.mark.parametrize(
    ("who", "options", "rule"),
    [
        (("exact",), (), "safe"),
        (("exact",), ("--first-click", "any"), "any"),
        (("exact", "agent"), (), "opening"),
        (("exact", "agent"), ("--first-click", "safe"), "safe"),
    ],
)
def test_the_rule_holds_for_everyone_and_for_later_games(course, who, options, rule):
    course("tournament", *who, *BEGINNER, *options, "--out", "r.db")
    course("tournament", *who, *BEGINNER, "--out", "r.db", "--resume")
    course("tournament", *who, "random_pick", "--layouts", "expert", *UPDATE)
    assert rules(course) == {rule}


def test_a_rerun_command_keeps_the_opening_that_an_agent_brought(course):
    assert "an opening for everyone" in course("tournament", "random_pick", "agent", *BEGINNER, "--out", "r.db").stderr
    rerun = course("report", "r.db", "-c", "random_pick").stdout.splitlines()[-1]
    course(*shlex.split(rerun)[1:], "--out", "again.db")
    assert rules(course, "again.db") == {"opening"}


@pytest.mark.parametrize(
    "command", [("run", "agent", *UPDATE), ("run", "agent", "--layouts", "r.db"), ("compare", "agent", "r.db")]
)
def test_an_agent_joins_boards_without_an_opening_only_when_told_to(course, command):
    course("run", "exact", *BEGINNER, "--out", "r.db")
    assert "add --first-click safe" in course(*command, status=2).stderr
    assert "--first-click differs" in course(*command, "--first-click", "opening", status=2).stderr
    course(*command, "--first-click", "safe")
    assert rules(course) == {"safe"}


def test_a_rule_that_cannot_apply_is_refused(course):
    assert "changes nothing" in course("run", "exact", "--first-click", "opening", status=2).stderr
    course.write("full.yaml", "{rows: 3, cols: 3, generate: {mines: 2}}")
    assert "--first-click safe" in course("run", "agent", "--layouts", "full.yaml", status=2).stderr


def test_an_agent_can_join_boards_of_several_rules(course):
    course.write("open.yaml", "{first_click: opening, generate: {count: 3}}")
    course("run", "exact", *BEGINNER, "--layouts", "open.yaml", "--out", "r.db")
    course("run", "agent", *UPDATE, "--first-click", "safe")
    assert rules(course) == {"safe", "opening"}
