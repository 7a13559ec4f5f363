"""Marks are not given on boards that a controller can look up."""

import json
import shlex
import shutil

import pytest
from helpers import BEST_ISOLATION, WINNER, sql

from minesweep_cli import bundled
from minesweep_cli.layouts.selection import read_sources, select
from minesweep_cli.solver.deduction import verdict_on

LOOKS_UP = """
from minesweep_cli.game.rules import Game
from minesweep_cli.layouts.finding import find_suites
BOARDS = {{"".join(Game(layout).view()): layout.mines for _, layout in find_suites({path!r})[0].layouts()}}
class Controller:
    def reveal(self, mines):
        seen = "".join(str(cell.mine_count_hint) if cell.is_revealed else "?" for row in mines for cell in row)
        return [(False, *divmod(cell, 9)) for cell in range(81) if cell not in BOARDS[seen]]
"""
FEW = ("--games", 4, *BEST_ISOLATION)


def boards(shell, file, controller=0):
    return sql(
        shell.folder / file, f"SELECT layout, mines FROM games WHERE controller = {controller} ORDER BY position"
    )


@pytest.fixture
def course(minesweep):
    minesweep.bot("download/ann", WINNER)
    minesweep("collect", "download", "--into", "class")
    return minesweep


def test_a_seed_gives_standard_new_boards_of_the_same_kinds():
    def drawn(seed):
        return list(select(read_sources(["standard"]), 30, seed).suites[0].layouts())

    written = drawn(None)
    assert [(name, set(each.mines)) for name, each in drawn(4)] == [(name, set(each.mines)) for name, each in written]
    for (name, old), (new_name, new) in zip(written, drawn(5), strict=True):
        verdict = verdict_on(new)
        assert (new_name, new.start, verdict.no_guess) == (name, old.start, True)
        assert set(new.mines) != set(old.mines) and verdict.hardest == verdict_on(old).hardest


def test_looking_the_boards_up_earns_no_marks(minesweep):
    minesweep.bot("cheat", LOOKS_UP.format(path=shutil.copy(bundled.suites()["standard"], minesweep.folder)))
    command = ("run", "cheat", "--games", 9, "--jobs", 1, "--isolation", "process")
    assert minesweep.json(*command)["controllers"][0]["wins"] == 9
    for suite in ("standard", "standard.yaml"):
        assert json.loads(minesweep(*command, "--layouts", suite, "--format", "gradescope").stdout)["score"] == 0


def test_collected_submissions_get_a_secret_seed_that_their_file_keeps(course):
    course.write("own.yaml", "generate: {count: 4, seed: 3}\nstart: [0, 0]")
    suites = ("--layouts", "standard", "--layouts", "beginner", "--layouts", "own.yaml", *FEW)
    course("tournament", "download", *suites, "--out", "fixed.db")
    for file in ("a.db", "b.db"):
        course("tournament", "class", *suites, "--out", file)
    fixed, first, second = (boards(course, file) for file in ("fixed.db", "a.db", "b.db"))
    assert len({*fixed[:8], *first[:8], *second[:8]}) == 24 and fixed[8:] == first[8:]
    sql(course.folder / "a.db", "DELETE FROM games")
    course("tournament", "class", *suites, "--out", "a.db", "--resume")
    course.bot("download/bob", WINNER)
    course("collect", "download", "--into", "class")
    course("tournament", "class", *suites, "--out", "a.db", "--update")
    assert boards(course, "a.db") == boards(course, "a.db", controller=1) == first
    assert course.json("compare", "b.db", "class/bob", *suites)["layouts"] == 12


def test_a_suite_that_an_update_adds_is_secret_too_and_a_given_seed_is_kept(course):
    course("run", "download/ann", "--layouts", "expert", *FEW, "--out", "fixed.db")
    assert "predict" not in course("run", "class/ann", "--layouts", "beginner", *FEW, "--out", "r.db").stderr
    assert "predict" in course("run", "class/ann", *FEW, "--out", "fixed.db", "--update").stderr
    course("run", "class/ann", "--layouts", "expert", *FEW, "--out", "r.db", "--update")
    assert not {mines for _, mines in boards(course, "fixed.db")} & {mines for _, mines in boards(course, "r.db")}
    for bot in ("class", "download"):
        course("run", f"{bot}/ann", "--seed", 7, *FEW, "--out", f"{bot}.db")
    assert boards(course, "class.db") == boards(course, "download.db")


def test_the_printed_command_plays_the_secret_board_again(course):
    lines = course("run", "class/ann", *FEW).stdout.splitlines()
    ending, rerun = lines[-2].split(": ")[1], shlex.split(lines[-1])[1:]
    assert "--seed" in rerun and ending in course(*rerun).stdout
    course.write("own.yaml", "generate: {count: 4, seed: 3}")
    assert (
        "minesweep run" not in course("run", "class/ann", "--layouts", "standard", "--layouts", "own.yaml", *FEW).stdout
    )


def test_what_cannot_get_a_secret_seed_is_refused_with_a_way_on(course):
    assert "--seed" in course("tournament", "class", "--shard", "1/2", *FEW, status=2).stderr
    course("tournament", "class", "--shard", "1/2", *FEW, "--seed", 98765432109876543)
    assert "layouts import --name" in course("tournament", "class", "--layouts", "patterns", *FEW, status=2).stderr
    course.write("mine.yaml", course("layouts", "import", "patterns", "--name", "mine").stdout)
    course("tournament", "class", "--layouts", "mine.yaml", *FEW)


def test_fixed_boards_do_not_come_in_by_a_folder_a_results_file_or_a_shards_update(course):
    course.write("suites/own.yaml", "generate: {count: 4, seed: 3}")
    shutil.copy(bundled.suites()["standard"], course.folder / "suites")
    course("run", "exact", *FEW, "--out", "fixed.db")
    shard = ("--shard", "1/2", "--out", "shard.db", "--update")
    course("run", "class/ann", "--layouts", "suites/own.yaml", *shard, *FEW)
    for options, mend in (
        (("--layouts", "suites"), "a --layouts of its own"),
        (("--layouts", "fixed.db"), "name the suite itself"),
        (("--layouts", "beginner", *shard), "update the merged file"),
    ):
        assert mend in course("run", "class/ann", *options, *FEW, status=2).stderr
    assert "public boards" in course("report", "fixed.db", "--format", "gradescope").stderr
