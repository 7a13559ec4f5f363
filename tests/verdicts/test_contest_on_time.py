"""Tests `--rank-by mean`, the table of times by layout, and publishing the boards of a results file."""

import csv
import io
import re
import shutil

import pytest
from conftest import Shell
from helpers import BEST_ISOLATION, DATA, by_name, easy_suite, written_suite

# The widths of the boards tell a bot which one it plays.
ROWS = ["...*", "....*", ".....*"]
BOT = """
import time
def reveal(mines):
    seconds = {seconds}[mines.cols - 4]
    if seconds is None:
        return False, 0, mines.cols - 1
    time.sleep(seconds)
    return False, 0, 0
"""
SECONDS = {"spiky": [0, 0, 0.9], "steady": [0.1, 0.1, 0.1], "loser": [0, None, 0], "a": [None] * 3, "b": [None] * 3}


@pytest.fixture(scope="module")
def final(tmp_path_factory):
    shell = Shell(tmp_path_factory.mktemp("final"))
    for name, seconds in SECONDS.items():
        shell.bot(f"bots/{name}", BOT.format(seconds=seconds))
    suite = written_suite(shell, ROWS)
    shell("tournament", "bots", "--layouts", suite, "--rank-by", "mean", "--out", "r.db", *BEST_ISOLATION)
    return shell


def ranks(report):
    return {name: row["rank"] for name, row in by_name(report).items()}


def test_the_mean_ranks_by_wins_then_by_the_mean_of_won_games_and_by_nothing_else(final):
    report = final.json("report", "r.db", "--rank-by", "mean")
    assert ranks(report) == {"steady": 1, "spiky": 2, "loser": 3, "a": 4, "b": 4} and report["rank_by"] == "mean"
    assert by_name(report)["spiky"]["mean_won_seconds"] >= 0.3 and by_name(report)["a"]["mean_won_seconds"] is None
    assert list(ranks(final.json("report", "r.db", "--rank-by", "median")))[:3] == ["spiky", "steady", "loser"]


def test_the_file_keeps_its_rule_until_another_is_typed(final):
    shutil.copy(final.folder / "r.db", final.folder / "copy.db")
    update = ("tournament", "--out", "copy.db", "--update", *BEST_ISOLATION)
    assert final.json("report", "copy.db")["rank_by"] == final.json(*update)["rank_by"] == "mean"
    resume = ("tournament", "bots", "--layouts", "s.yaml", "--out", "copy.db", "--resume", *BEST_ISOLATION)
    assert final.json(*resume)["rank_by"] == "mean"
    assert final.json(*update, "--rank-by", "median")["rank_by"] == "median"
    assert final.json("report", "copy.db")["rank_by"] == "median"


def test_the_fields_best_time_is_the_lowest(final):
    report = final.json("report", "r.db")
    times = sorted(row["mean_won_seconds"] for row in report["controllers"] if row["wins"])
    assert final.json("report", "r.db", "-c", "a")["field"]["seconds"] == {"best": times[0], "median": times[1]}


def test_shards_keep_the_rule(minesweep):
    for shard, rule in ((1, ()), (2, ("--rank-by", "mean"))):
        minesweep("run", "exact", "--games", 2, "--shard", f"{shard}/2", "--out", f"{shard}.db", *rule)
    minesweep("merge", "1.db", "2.db", "--out", "all.db")
    assert minesweep.json("report", "all.db")["rank_by"] == "mean"


@pytest.mark.parametrize(
    ("format_name", "pattern"),
    [
        ("table", r"loser +[\d.]+ +lost +[\d.]+\n"),
        ("markdown", r"\| loser \| [\d.]+ \| lost \| [\d.]+ \|\n"),
        ("html", r"loser</th><td[^>]*>[^<]+</td><td[^>]*>lost</td>"),
        ("junit", r"ms on 1: [\d.]+\nms on 2: lost\n"),
    ],
)
def test_a_lost_game_shows_as_lost(final, format_name, pattern):
    printed = final("report", "r.db", "--format", format_name).stdout
    assert re.search(pattern, printed) and "then by the mean time of won games" in " ".join(printed.split())
    assert "median ms" not in printed.partition("Win rates</h2>")[0]


def test_a_lost_game_has_no_time_in_json_and_csv(final):
    [won, lost, _] = by_name(final.json("report", "r.db"))["loser"]["layouts"]
    assert won["mean_won_seconds"] > 0 and (lost["name"], lost["wins"], lost["mean_won_seconds"]) == ("2", 0, None)
    row = list(csv.DictReader(io.StringIO(final("report", "r.db", "--format", "csv").stdout)))[2]
    assert (row["name"], row["seconds_on_2"]) == ("loser", "lost") and float(row["seconds_on_1"]) > 0


def test_twenty_boards_fit_80_columns(minesweep):
    printed = minesweep("tournament", "exact", "single_point", "--layouts", "beginner", "--games", 20).stdout
    assert max(map(len, printed.splitlines())) <= 80 and re.search(r" 20\n", printed)
    by_layout = printed.partition("By layout")[2]
    assert len(re.findall(r" (\d+\.\d+|\d{3,}|lost)(?=\s)", by_layout)) == 40 and "…" not in by_layout
    assert "By layout" not in minesweep("run", "exact", "--games", 20).stdout


def test_the_boards_of_a_results_file_can_be_published(minesweep):
    secret = ("--layouts", "standard", "--layouts", easy_suite(minesweep, 2), "--games", 3, "--seed", "random")
    played = minesweep.json("run", "exact", *secret, "--out", "r.db", "--per-game")["games"]
    minesweep.write("public.yaml", minesweep("layouts", "import", "r.db").stdout)
    again = minesweep.json("run", "exact", "--layouts", "public.yaml", "--out", "again.db", "--per-game")["games"]
    assert [game["moves"] for game in again] == [game["moves"] for game in played] and len(played) == 5
    assert minesweep.json("compare", "r.db", "again.db")["layouts"] == 5
    assert re.search(r"standard +3 .*\neasy +2 ", minesweep("layouts", "list", "r.db").stdout)
    assert "easy/g2" in minesweep("layouts", "show", "r.db").stdout
    assert "easy" not in minesweep("layouts", "show", "r.db", "--games", 3).stdout
    assert len(minesweep.json("layouts", "check", "r.db")["layouts"]) == 5
    assert "--seed" in minesweep("layouts", "show", "r.db", "--seed", 1, status=2).stderr


@pytest.mark.parametrize("file", sorted(DATA.rglob("*.db")), ids=lambda file: f"{file.parent.name}/{file.name}")
def test_the_boards_of_an_older_file_can_be_published(minesweep, file):
    file = shutil.copytree(file.parent, minesweep.folder / "old") / file.name
    played = {game["layout"] for game in minesweep.json("report", file, "--per-game")["games"]}
    assert minesweep("layouts", "import", file).stdout.count("grid: |") >= len(played) > 0
