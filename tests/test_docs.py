"""The manual's examples, run as a reader would: in an empty folder, from the top of each page."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from conftest import without_fallback_notice
from helpers import ROOT, linux_only, needs_sandbox

from minesweep_cli.worker import sandbox

PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted(ROOT.glob("docs/*.md"))]
BLOCK = re.compile(r"^(<!-- not run -->\n)?```(\w*)\n(.*?)^```", re.MULTILINE | re.DOTALL)
FILE_NAME = re.compile(r"(?:#|//) ([\w/]+\.\w+)\n")
# In a `console` block, a command follows "$ ", may go on after a backslash, and is followed by what it prints.
COMMAND_AND_OUTPUT = re.compile(r"^\$ ((?:.*\\\n)*.*)\n((?:(?!\$ ).*\n)*)", re.MULTILINE)
NEEDS = {"other-bots.md": ("cc", "c++", "mcs"), "contest.md": ("javac", "g++")}
ENV = os.environ | {
    "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
    "COLUMNS": "80",
    "PYTHONUNBUFFERED": "1",  # This keeps standard output and standard error in the order in which a terminal has them.
}
# A leaderboard's two times differ from run to run. They follow its interval and its moves.
TIMES = re.compile(r"(\d–[\d.]+ [\d.]+) [\d.]+ [\d.]+")


def comparable(screen):
    """Return a screen's words, without the rules of its tables and without its times."""
    words = " ".join(screen.replace("─", " ").split())
    return TIMES.sub(r"\1 TIMES", words)


def shows(documented, printed):
    """Tell whether a page's output is what a command printed. In the page, a line "…" stands for any lines."""
    parts = [re.escape(comparable(part)) for part in re.split(r"(?m)^…$", documented)]
    return bool(re.fullmatch(".*".join(parts), comparable(printed)))


def run_console(text, folder, env):
    """Run each command of a `console` block, and check its output. A command may fail only if `echo $?` follows it."""
    status = 0
    for command, documented in COMMAND_AND_OUTPUT.findall(text):
        assert status == 0 or command == "echo $?", text
        shell = ["bash", "-c", f"(exit {status}); {command}"]
        done = subprocess.run(shell, cwd=folder, env=env, input=b"", stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
        printed = without_fallback_notice(done.stdout.decode())
        assert shows(documented, printed), f"$ {command}\n{printed}"
        status = done.returncode
    assert status == 0, text


def follow(page, folder, more_options=""):
    """Write a page's files and run its examples, in order. `more_options` is added to the file course.yaml."""
    if missing := [program for program in NEEDS.get(page.name, ()) if not shutil.which(program)]:
        pytest.skip(f"needs {', '.join(missing)}")
    env = ENV | {"XDG_CACHE_HOME": os.environ["XDG_CACHE_HOME"]}
    for skipped, language, text in BLOCK.findall(page.read_text(encoding="utf-8")):
        if skipped:
            continue
        if named := FILE_NAME.match(text):
            (folder / named[1]).parent.mkdir(exist_ok=True)
            (folder / named[1]).write_text(text + (more_options if named[1] == "course.yaml" else ""), encoding="utf-8")
        elif language == "console":
            run_console(text, folder, env)
        elif language in ("sh", "python"):
            command = ["bash", "-ec", text] if language == "sh" else [sys.executable, "-c", text]
            done = subprocess.run(command, cwd=folder, env=env, input="", capture_output=True, encoding="utf-8")
            assert done.returncode == 0, text + done.stderr
            assert "hint  " not in done.stdout, done.stdout


def has_examples(page):
    return page.name != "contest.md" and re.search("```(sh|python|console)", page.read_text(encoding="utf-8"))


@linux_only
@pytest.mark.parametrize("page", list(filter(has_examples, PAGES)), ids=lambda page: page.name)
def test_examples(page, tmp_path):
    if page.name == "grading.md" and sandbox.unavailable():
        pytest.skip("needs the sandbox")
    follow(page, tmp_path)


@needs_sandbox
def test_the_guides_class_goes_from_its_download_to_a_filled_gradebook(tmp_path):
    """The guide's boards are secret, so this test adds the seed with which its output was made."""
    subprocess.run([sys.executable, ROOT / "docs/make_class.py", "6"], cwd=tmp_path, check=True)
    follow(ROOT / "docs/contest.md", tmp_path, more_options="seed: 7_406_119_358_207_413\n")


@pytest.mark.parametrize(
    ("printed", "is_shown"),
    [
        ("mybot 1/2 9.5–90.5 3.0 7.10 9.99 mine 1\nmore\nEnd.", True),
        ("mybot 2/2 9.5–90.5 3.0 0.10 0.20 mine 1\nEnd.", False),
        ("mybot 1/2 9.5–90.5 3.0 0.10 0.20 mine 1\nEnd. Warning", False),
    ],
)
def test_only_times_and_left_out_lines_may_differ_from_a_guides_output(printed, is_shown):
    assert shows("mybot  1/2  9.5–90.5  3.0  0.10  0.20  mine 1\n…\nEnd.\n", printed) == is_shown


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
