"""The manual's examples, run as a reader would: in an empty folder, from the top of each page."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import click
import pytest
from helpers import ROOT, linux_only, needs_sandbox

from minesweep_cli.cli.main import cli
from minesweep_cli.worker import sandbox

PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted(ROOT.glob("docs/*.md"))]
BLOCK = re.compile(r"^(<!-- not run -->\n)?```(\w*)\n(.*?)^```", re.MULTILINE | re.DOTALL)
FILE_NAME = re.compile(r"(?:#|//) ([\w/]+\.\w+)\n")
NEEDS = {"other-bots.md": ("cc", "c++", "mcs")}
ENV = os.environ | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}


@linux_only
@pytest.mark.parametrize(
    "page",
    [page for page in PAGES if re.search("```(sh|python)", page.read_text(encoding="utf-8"))],
    ids=lambda p: p.name,
)
def test_examples(page, tmp_path):
    if missing := [program for program in NEEDS.get(page.name, ()) if not shutil.which(program)]:
        pytest.skip(f"needs {', '.join(missing)}")
    if page.name == "grading.md" and sandbox.unavailable():
        pytest.skip("needs the sandbox")
    for skipped, language, text in BLOCK.findall(page.read_text(encoding="utf-8")):
        if named := FILE_NAME.match(text):
            (tmp_path / named[1]).parent.mkdir(exist_ok=True)
            (tmp_path / named[1]).write_text(text, encoding="utf-8")
        elif language in ("sh", "python") and not skipped:
            command = ["bash", "-ec", text] if language == "sh" else [sys.executable, "-c", text]
            env = ENV | {"XDG_CACHE_HOME": os.environ["XDG_CACHE_HOME"]}
            done = subprocess.run(command, cwd=tmp_path, env=env, input="", capture_output=True, encoding="utf-8")
            assert done.returncode == 0, text + done.stderr
            assert "hint  " not in done.stdout, done.stdout


@pytest.mark.slow
@needs_sandbox
@pytest.mark.skipif(not all(map(shutil.which, ("javac", "g++"))), reason="needs a JDK and g++")
def test_the_guides_class_goes_from_its_download_to_a_filled_gradebook(tmp_path):
    """The guide shows a class of 200. This one has its first eight students, among whom is every kind."""
    subprocess.run([sys.executable, ROOT / "docs/make_class.py", "8"], cwd=tmp_path, check=True)
    env = ENV | {"XDG_CACHE_HOME": os.environ["XDG_CACHE_HOME"]}
    sheets = []
    for _, language, text in BLOCK.findall((ROOT / "docs/contest.md").read_text(encoding="utf-8")):
        if named := FILE_NAME.match(text):
            (tmp_path / named[1]).write_text(text + "seed: 1\n", encoding="utf-8")
        for command in re.findall(r"^\$ (.*)", text, re.MULTILINE) if language == "console" else ():
            done = subprocess.run(["bash", "-c", command], cwd=tmp_path, env=env, capture_output=True, text=True)
            assert done.returncode == (1 if " collect " in command else 0), command + done.stderr
            if "--gradebook" in command:
                rows = (tmp_path / "filled.csv").read_text(encoding="utf-8").splitlines()[2:]
                sheets.append([row.rpartition(",")[2] for row in rows])
    on_time, after_late_work = sheets
    assert on_time[1:4] == ["", "0", "0"] and on_time[4:] == after_late_work[4:]
    assert [float(mark) > 0 for mark in after_late_work] == [True, True, True, False, True, True, True, True]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(
        r"\]\((?!http)([^)#]*)#?([^)]*)\)", BLOCK.sub("", page.read_text(encoding="utf-8"))
    ):
        headings = re.findall(
            r"^#+ (.*)", (page.parent / (target or page.name)).read_text("utf-8", "replace"), re.MULTILINE
        )
        assert not anchor or anchor in [re.sub(r"[^\w -]", "", each).lower().replace(" ", "-") for each in headings]


def test_ci_runs_the_readmes_test_command():
    [command] = re.findall(r"^.*pytest.*$", PAGES[0].read_text(encoding="utf-8"), re.MULTILINE)
    assert f"bash -c '{command}'" in (ROOT / ".ci/run").read_text(encoding="utf-8").splitlines()


def commands(command=cli):
    yield command
    if isinstance(command, click.Group):
        for name in command.list_commands(None):
            yield from commands(command.get_command(None, name))


@pytest.mark.parametrize("command", list(commands()), ids=lambda command: command.name)
def test_every_help_has_an_example_that_fits(command):
    text = command.get_help(click.Context(command, info_name=command.name, terminal_width=78))
    assert re.search(r"Example:\n +minesweep ", text)
    assert max(map(len, text.splitlines())) <= 80


@pytest.mark.parametrize(
    ("typed", "offered"), [("tou", "tournament"), ("run -c cha", "champion"), ("run --layouts ex", "expert")]
)
def test_shell_completion(minesweep, typed, offered):
    words = {"COMP_WORDS": f"minesweep {typed}", "COMP_CWORD": str(len(typed.split()))}
    done = minesweep(env=os.environ | words | {"_MINESWEEP_COMPLETE": "bash_complete"})
    assert done.stdout == f"plain,{offered}\n"


@pytest.mark.parametrize("name", ["run", "tournament", "compare"])
def test_help_groups_the_options(name):
    command = cli.get_command(None, name)
    first, *groups = re.split(r"\n\n(?=[A-Z][\w ]+:\n)", command.get_help(click.Context(command)))[1:]
    assert len(groups) == 7 and len(re.findall(r"^  -", first, re.MULTILINE)) == 3
