"""Tests the starter bots that `minesweep new` writes."""

import os
import shutil

import pytest
from helpers import BEST_ISOLATION, by_name, sql

TOOLS = {"cpp": "g++", "java": "javac", "rust": "rustc", "js": "node"}
LANGUAGES = [
    pytest.param(language, marks=pytest.mark.skipif(not shutil.which(tool), reason=f"needs {tool}"))
    for language, tool in TOOLS.items()
]
OPTIONS = ("--load-timeout", 90, *BEST_ISOLATION)


@pytest.mark.parametrize("language", LANGUAGES)
def test_a_starter_passes_check_and_plays_like_the_one_in_python(minesweep, language):
    told = minesweep("new", "all/bot", "--language", language).stderr
    written = sorted(os.listdir(minesweep.folder / "all/bot"))
    assert any(os.path.join("all", "bot", name) in told for name in written if name.lower().startswith("bot."))
    checked = minesweep("check", "all/bot", *OPTIONS).stdout
    assert [line.split()[0] for line in checked.splitlines()[:4]] == ["pass"] * 4, checked
    assert sorted(os.listdir(minesweep.folder / "all/bot")) == written

    # Each starter has random numbers of its own, so they make the same moves until they first have to guess.
    minesweep("new", "all/python")
    minesweep.write("s.yaml", "rows: 7\ncols: 12\nstart: [3, 3]\nlayouts:\n  - generate: {count: 60, mines: 9}")
    rows = by_name(minesweep.json("tournament", "all", "--layouts", "s.yaml", "--out", "r.db", *OPTIONS))
    assert rows["bot"]["outcomes"]["won"] + rows["bot"]["outcomes"]["mine"] == 60
    games = sql(minesweep.folder / "r.db", "SELECT position, played FROM games WHERE outcome = 'won'")
    assert len(games) - len(set(games)) >= 40  # This many games were won by both, with the very same moves.


# For each language, these are the file to edit, a text in it, and a mistake to put before that text.
MISTAKES = {
    "cpp": (
        "bot.cpp",
        "std::set<int> safe;",
        'printf("thinking"); if (board.cols == 5) throw std::logic_error("oops");',
    ),
    "java": (
        "Bot.java",
        "Set<Integer> safe",
        'System.out.print("thinking"); if (board.cols == 5) throw new Error("oops");',
    ),
    "rust": ("bot.rs", "let mut safe", 'print!("thinking"); if board.cols == 5 { panic!("oops"); }'),
    "js": ("bot.mjs", "const safe", 'process.stdout.write("thinking"); if (board.cols == 5) oops();'),
}


@pytest.mark.parametrize("language", LANGUAGES)
def test_a_starter_may_print_and_its_error_is_shown(minesweep, language):
    minesweep("new", "bot", "--language", language)
    name, place, mistake = MISTAKES[language]
    file = minesweep.folder / "bot" / name
    includes = "#include <cstdio>\n#include <stdexcept>\n" if language == "cpp" else ""
    file.write_text(includes + file.read_text().replace(place, mistake + place))
    minesweep.write(
        "s.yaml",
        "layouts:\n" + "".join(f"  - {{opened: [[0, 0], [0, 2]], grid: ['{row}']}}\n" for row in (".*....", ".*...")),
    )
    done = minesweep("run", "bot", "--layouts", "s.yaml", "--move-timeout", 3, "--out", "r.db", *OPTIONS)
    games = sql(minesweep.folder / "r.db", "SELECT outcome, output FROM games ORDER BY position")
    assert [outcome for outcome, _ in games] == ["won", "crash"]
    assert "thinking" in games[0][1] and "oops" in done.stderr


def test_a_missing_compiler_is_mentioned_at_once(minesweep):
    assert "rustc is not installed" in minesweep("new", "bot", "--language", "rust", env={"PATH": ""}).stderr


def test_a_folder_that_holds_something_is_left_alone(minesweep):
    minesweep.write("bot/bot.cpp", "mine")
    assert "exists already" in minesweep("new", "bot", "--language", "cpp", status=2).stderr
    assert (minesweep.folder / "bot/bot.cpp").read_text() == "mine"
