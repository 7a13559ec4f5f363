"""Tests the reports that go back to each controller's author, and what they hide of rivals and boards."""

import csv
import io
import json
from contextlib import closing

import pytest
from helpers import BEST_ISOLATION, WINNER, easy_suite, written_suite

from minesweep_cli.results.store import Store
from minesweep_cli.verdicts.games import GameSource

FORMATS = ("table", "json", "csv", "markdown", "junit", "html", "gradescope")
TELLS = """
def think(mines):
    print('PRIVATE')
    raise ValueError('PRI' + 'VATE')
def reveal(mines):
    return think(mines)
"""


@pytest.fixture
def graded(minesweep):
    """Play a class of three controllers into r.db, on one suite that is written out and one with a secret seed."""
    for name, source in {"annika": WINNER, "bobby": TELLS, "cyrus": "def ("}.items():
        minesweep.bot(f"class/{name}", source)
    minesweep.write("hidden/dense.yaml", "generate: {count: 2, seed: 987654321987654321}")
    suites = ("--layouts", easy_suite(minesweep, 3), "--layouts", "hidden/dense.yaml", "--seed", 123456789123456789)
    minesweep("tournament", "class", *suites, "--out", "r.db", "--move-timeout", 5, *BEST_ISOLATION)
    return minesweep


@pytest.mark.parametrize("format_name", FORMATS)
def test_each_persons_report_has_their_faults_and_nothing_of_the_others_or_the_boards(graded, format_name):
    done = graded("report", "r.db", "--controller", "bobby", "--format", format_name, "--show-boards")
    assert "in think" in done.stdout and "ValueError: PRIVATE" in done.stdout and not done.stderr
    assert "annika" not in done.stdout and "cyrus" not in done.stdout
    per_game = [] if format_name == "csv" else ["--per-game"]
    assert "boards are hidden" in graded("report", "r.db", "--each", "back", "--format", format_name, *per_game).stderr
    pages = {file.stem: file.read_text(encoding="utf-8") for file in (graded.folder / "back").iterdir()}
    assert (
        sorted(pages) == ["annika", "bobby", "cyrus"]
        and "in think" in pages["bobby"]
        and "SyntaxError" in pages["cyrus"]
    )
    for secret in ("PRIVATE", "123456789123", "dense.yaml", graded.folder.name, "class/", '"mines"'):
        assert secret not in "".join(pages.values())


def test_a_row_for_each_controller_and_suite_and_a_test_for_each_suite(graded):
    rows = list(csv.DictReader(io.StringIO(graded("report", "r.db", "--format", "csv", "--per-suite").stdout)))
    assert [(row["name"], row["suite"], row["games"]) for row in rows][::2] == [
        ("annika", "easy", "3"),
        ("bobby", "easy", "3"),
        ("cyrus", "easy", "0"),
    ]
    assert [row["wins"] for row in rows] == ["3", "0", "0", "0", "0", "0"]
    for name, scores in (("annika", [3, 0]), ("cyrus", [0, 0])):
        result = json.loads(graded("report", "r.db", "-c", name, "--format", "gradescope").stdout)
        assert [(test["score"], test["max_score"]) for test in result["tests"]] == list(
            zip(scores, [3, 2], strict=True)
        )
        assert result["score"] == sum(scores)
    assert "--controller" in graded("report", "r.db", "--format", "gradescope", status=2).stderr
    assert graded.json("report", "r.db", "-c", "bobby")["controllers"][0]["rank"] == 2


def test_a_source_that_hides_its_boards_gives_a_report_nothing_of_them(minesweep):
    minesweep("run", "single_point", "--games", 1, "--out", "r.db")
    with closing(Store.open(minesweep.folder / "r.db")) as store:
        [shown] = GameSource(store).games(0)
        [hidden] = GameSource(store, has_boards=False).games(0)
    assert shown.mines and shown.played and shown.start
    assert (hidden.mines, hidden.played, hidden.start) == (b"", b"", None)


def has_boards(page):
    return '"mines"' in page


def test_a_page_of_several_hides_the_boards_of_a_secret_seed_and_no_others(minesweep):
    minesweep.write("made.yaml", minesweep("layouts", "generate", "--count", 2, "--seed", "random").stdout)
    page = ("--games", 2, "--format", "html")
    for command in (
        ("tournament", "exact", "random_pick", "--layouts", "beginner", "--seed", "random", "--out", "r.db", *page),
        ("compare", "exact", "random_pick", "--layouts", "made.yaml", *page),
        ("report", "r.db", "--format", "html"),
        ("tournament", "exact", "random_pick", "--seed", 98765432109876543, *page),
    ):
        done = minesweep(*command)
        assert not has_boards(done.stdout) and "--show-boards" in done.stderr
    for command in (
        ("report", "r.db", "--format", "html", "--show-boards"),
        ("report", "r.db", "--format", "html", "--controller", "exact"),
        ("tournament", "exact", "random_pick", "--seed", 7, *page),
    ):
        done = minesweep(*command)
        assert has_boards(done.stdout) and "hidden" not in done.stderr
    assert "opposite" in minesweep("report", "r.db", "--show-boards", "--hide-boards", status=2).stderr


def test_no_page_of_a_class_holds_its_private_boards(minesweep):
    minesweep.bot("download/ann", WINNER)
    minesweep("collect", "download", "--into", "class")
    minesweep("tournament", "class", "--layouts", easy_suite(minesweep, 1), "--out", "r.db", *BEST_ISOLATION)
    minesweep("run", "exact", "--out", "r.db", "--update")
    for options in ((), ("--controller", "ann")):
        assert not has_boards(minesweep("report", "r.db", "--format", "html", *options).stdout)


def test_hand_outs_keep_public_boards_until_a_private_suite_is_added(minesweep):
    minesweep("tournament", "exact", "random_pick", "--games", 2, "--out", "r.db")
    each = ("report", "r.db", "--each", "back", "--format", "html")
    assert "hidden" not in minesweep(*each).stderr
    assert has_boards((minesweep.folder / "back/exact.html").read_text(encoding="utf-8"))
    minesweep("run", "exact", "--layouts", easy_suite(minesweep, 1), "--out", "r.db", "--update")
    assert "hidden" in minesweep(*each).stderr
    assert not has_boards((minesweep.folder / "back/exact.html").read_text(encoding="utf-8"))


SPELLS = """
import os
WORD = "PRI" + "VATE"  # PRIVATE is a word of this file.
def reveal(mines):
    if mines.cols == 3:
        raise type(WORD, (Exception,), {})()
    if mines.cols == 4:
        exec(compile("raise KeyError", WORD + ".py", "exec"))
    if mines.cols == 5:
        exec(compile("\\n" * 7776 + "raise KeyError", __file__, "exec"))
    if mines.cols == 6:
        exec(compile(f"def {WORD}(): raise KeyError\\n{WORD}()", __file__, "exec"))
    if mines.cols == 7:
        raise ValueError(f'\\n  File "{WORD}", line 1, in x\\n  at {WORD}.x({WORD}.java:1)')
    os._exit(177)
"""
SPEAKS = """
import sys
words = ["the process", "wrote", "MemoryError: out of memory; use less", "used up the course's", "", ""]
for line in sys.stdin:
    if line.startswith("game"):
        start = words[int(line.split()[2]) - 3]
    if line.startswith(("minesweep", "game")):
        print("ready", flush=True)
    if line.startswith("go"):
        print("crash", start, "PRI" + "VATE", flush=True)
"""


def test_a_controller_cannot_spell_anything_out_in_a_hidden_fault(minesweep):
    minesweep.bot("spells", SPELLS)
    minesweep.write("speaks/bot.py", SPEAKS)
    minesweep.write("speaks/minesweeper_controller.yaml", "command: python bot.py")
    suite = written_suite(minesweep, ["." * n + "*" for n in range(2, 8)])
    done = minesweep("compare", "spells", "speaks", "--layouts", suite, "--out", "r.db", "--hide-boards")
    shown = done.stdout + done.stderr
    for name in ("spells", "speaks"):
        command = ("report", "r.db", "--controller", name, "--per-game", "--format", "json")
        assert minesweep(*command).stdout.count("PRIVATE") > 2
        for row in minesweep.json(*command[:-2], "--hide-boards")["controllers"]:
            shown += "".join(row["faults"])
        shown += str([game["reason"] for game in minesweep.json(*command[:-2], "--hide-boards")["games"]])
    for secret in ("PRIVATE", "7777", "177", minesweep.folder.name):
        assert secret not in shown
    assert 'KeyError\n    File "minesweeper_controller.py", line 7, in reveal' in done.stderr
    assert "speaks: crash in 5 games" in done.stderr and "the process exited" in shown


def test_each_replaces_only_what_it_wrote_and_nobody_has_edited(graded):
    graded.write("back/annika.md", "Well done.")
    each = ("report", "r.db", "--each", "back", "--format", "markdown")
    assert "annika.md.orig" in graded(*each).stderr
    commented = graded.folder / "back/bobby.md"
    commented.write_text(commented.read_text(encoding="utf-8") + "See me.", encoding="utf-8")
    graded(*each, "--per-game")
    files = {file.name: file.read_text(encoding="utf-8") for file in (graded.folder / "back").iterdir()}
    assert sorted(files) == ["annika.md", "annika.md.orig", "bobby.md", "bobby.md.orig", "cyrus.md"]
    assert files["annika.md.orig"] == "Well done." and files["bobby.md.orig"].endswith("See me.")
    assert "### Games" in files["annika.md"]
