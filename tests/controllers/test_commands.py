"""Tests how the `command` of a manifest is found and started, and who is blamed when its program is missing."""

import os
import shutil

import pytest
from helpers import BEST_ISOLATION, easy_suite, linux_only

from minesweep_cli.controllers import commands
from minesweep_cli.controllers.building import Builder
from minesweep_cli.controllers.interfaces import COMMAND
from minesweep_cli.controllers.spec import ControllerSpec
from minesweep_cli.game.outcome import Fault

pytestmark = linux_only

IN_SHELL = """
while read -r word rest; do case $word in minesweep|game) echo ready;; go) echo open 0 0;; esac; done
"""
IN_PYTHON = """
import sys
for line in sys.stdin:
    print({"minesweep": "ready", "game": "ready", "go": "open 0 0"}.get(line.split()[0], ""), flush=True)
"""


def write_bot(shell, command, script):
    shell.write("bot/minesweeper_controller.yaml", f"command: {command}")
    (shell.folder / "bot/run").write_bytes(script.encode())
    (shell.folder / "bot/run").chmod(0o755)


def expect_a_win(shell, path):
    options = ("--layouts", easy_suite(shell, 1), *BEST_ISOLATION)
    assert shell.json("run", "bot", *options, env=os.environ | {"PATH": path})["controllers"][0]["wins"] == 1


@pytest.mark.parametrize(
    ("command", "first_line"),
    [
        ("./run", "#!/usr/bin/env rare-shell"),
        ("./run", "#!/usr/bin/env -S rare-shell -u"),
        ("./run", "#!{tools}/rare-shell -u"),
        ("env rare-shell run", ""),
    ],
)
def test_a_scripts_interpreter_may_lie_anywhere_on_the_users_path(minesweep, command, first_line):
    tools = minesweep.folder / "tools/bin"
    tools.mkdir(parents=True)
    shutil.copy("/bin/sh", tools / "rare-shell")
    write_bot(minesweep, command, first_line.format(tools=tools) + IN_SHELL)
    expect_a_win(minesweep, path=str(tools))


@pytest.mark.parametrize(
    "script",
    [
        "#!/usr/bin/env python" + IN_PYTHON,
        "#!/usr/bin/env -S PATH=/bin sh" + IN_SHELL,
        "#!/bin/sh\r" + IN_SHELL,
        "#!/usr/bin/env python3" + IN_PYTHON.replace("\n", "\r\n"),
    ],
    ids=["python", "its own PATH", "Windows line ends", "env and Windows line ends"],
)
def test_a_script_plays_without_help_from_the_users_path(minesweep, script):
    write_bot(minesweep, "./run", script)
    expect_a_win(minesweep, path="/absent")


@pytest.mark.parametrize(
    ("command", "first_line", "is_the_machines_fault"),
    [
        ("absent run", "", True),
        ("env absent run", "", True),
        ("/usr/bin/absent -w run", "", True),
        ("./run", "#!/usr/bin/env absent", True),
        ("run", "#!/usr/bin/env -S absent -w", True),
        ("./run", "#! /usr/bin/absent -w", True),
        ("./run", "#!/absent/env sh", True),
        ("absent", "", False),
        ("absent --fast", "", False),
        ("./absent run", "", False),
        ("/home/ann/absent", "", False),
    ],
)
def test_a_missing_interpreter_is_told_from_a_missing_bot(minesweep, command, first_line, is_the_machines_fault):
    write_bot(minesweep, command, first_line + "\n")
    manifest = minesweep.folder / "bot/minesweeper_controller.yaml"
    controller = ControllerSpec("bot", manifest, "bot", COMMAND, tuple(command.split()))
    with pytest.raises(Fault, match=r"cannot run \S*absent") as raised:
        commands.program(controller, Builder(None, True), 0)
    assert (raised.value.kind == "missing_tool") == is_the_machines_fault
