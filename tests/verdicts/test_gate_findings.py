"""Tests the gates on faults and blunders, and what a gate says when it passes."""

import csv
import io
from xml.etree import ElementTree

import pytest
from helpers import LOSER, WINNER, easy_suite, sql, written_suite

# This wins a board of four columns. On a wider one it crashes, gives no move, or stalls.
FAULTY = """
def reveal(mines):
    assert mines.cols != 5
    return {4: (False, 0, 0), 6: "no move", 7: (False, -1, -1)}[mines.cols]
"""
# On the board `.*..*`, with (0, 0) open, this opens the proven mine.
BLUNDERER = "def reveal(mines):\n    return False, 0, 1\n"
SIDES = ("r.db", "r.db", "--controller", "good", "--controller", "faulty")


@pytest.fixture
def played(minesweep):
    """Return a shell whose r.db holds `good`, which wins all 5 games, and `faulty`, which has 3 faults."""
    minesweep.bot("good", WINNER)
    minesweep.bot("faulty", FAULTY)
    suite = written_suite(minesweep, ["...*", "...*", "....*", ".....*", "......*"])
    minesweep("tournament", "good", "faulty", "--layouts", suite, "--max-ignored", 2, "--out", "r.db")
    return minesweep


def words(text):
    return " ".join(text.split())


def test_max_faults_counts_crashes_bad_answers_and_stalls(played):
    told = played("report", "r.db", "--max-faults", 2, status=1).stderr
    assert "faulty had 3 faults in 5 games (stalled 1, crash 1, bad_move 1), past --max-faults 2." in told
    assert "passed" not in told
    assert played.json("report", "r.db", "--max-faults", 3)["passed"]
    assert "passed" not in played.json("report", "r.db")
    played.write("c.yaml", "max-faults: 0")
    assert not played.json("report", "r.db", "--config", "c.yaml", status=1)["passed"]
    assert "give a number of 0 or more" in played("report", "r.db", "--max-faults", -1, status=2).stderr


def test_a_mine_is_no_fault_and_a_controller_without_games_fails(minesweep):
    options = ("--layouts", easy_suite(minesweep, 2), "--max-faults", 0)
    told = minesweep("run", minesweep.bot("loser", LOSER).name, *options).stderr
    assert "Gate passed: loser had 0 faults in 2 games, within --max-faults 0." in told
    minesweep.bot("broken", "def (")
    assert "broken played no game" in minesweep("tournament", "loser", "broken", *options, status=1).stderr


def test_unfinished_results_pass_no_gate(played):
    sql(played.folder / "r.db", "DELETE FROM games WHERE position >= 2")
    for command in (("report", "r.db"), ("compare", *SIDES)):
        done = played(*command, "--max-faults", 0, status=1)
        assert "unfinished" in done.stderr and "passed" not in done.stdout + done.stderr
        done = played(*command, "--max-faults", 0, "--allow-incomplete")
        assert "0 faults in 2 games" in words(done.stdout + done.stderr)


def test_each_gate_that_passes_names_the_closest_controller_in_every_format(played):
    command = ("report", "r.db", "--max-faults", 3, "--min-win-rate", 0.4, "--max-blunders", 9, "--format")
    for format_name in ("markdown", "junit", "html"):
        done = played(*command, format_name)
        for text in (done.stdout, done.stderr):
            assert "faulty won 2 of 5 games, which meets --min-win-rate 0.4. No other controller did worse." in text
            assert "faulty had 3 faults in 5 games" in text and "within --max-blunders 9" in text
    assert "faulty" not in played(*command, "markdown", "-c", "good").stdout


def test_a_gate_that_passes_is_reported_beside_one_that_fails(played):
    told = played("report", "r.db", "--max-faults", 0, "--min-win-rate", 0.4, status=1).stderr
    assert "which meets --min-win-rate 0.4" in told and "past --max-faults 0" in told


def test_compare_judges_the_faults_of_the_candidate_alone(played):
    done = played("compare", *SIDES, "--max-faults", 2, "--format", "junit", status=1)
    [failure] = ElementTree.fromstring(done.stdout.encode()).findall(".//testcase[@name='faults']/failure")
    assert failure.get("type") == "max_faults" and failure.text in done.stderr
    assert "Comparison failed" in played("compare", *SIDES, "--max-faults", 2, "--format", "markdown", status=1).stdout
    swapped = ("compare", "r.db", "r.db", "--controller", "faulty", "--controller", "good")
    for format_name in ("table", "markdown", "junit", "html", "json"):
        done = played(*swapped, "--max-faults", 0, "--max-slowdown", 1e6, "--format", format_name)
        text = words(done.stderr if format_name == "json" else done.stdout)
        assert "good had 0 faults in 5 games, within --max-faults 0." in text and "within --max-slowdown" in text


def test_compare_counts_the_candidates_blunders_in_the_compared_games(minesweep):
    grids = ["['.*..*']", "['.*...*']", "['.*....*']"]
    minesweep.write("s.yaml", "layouts:\n" + "".join(f"  - {{start: [0, 0], grid: {grid}}}\n" for grid in grids))
    minesweep.bot("old", BLUNDERER)
    minesweep.bot("new", BLUNDERER)
    command = ("compare", "old", "new", "--layouts", "s.yaml", "--max-blunders")
    result = minesweep.json(*command, 2, "--out", "r.db", status=1)
    assert (result["passed"], result["candidate"]["blunders"], "blunders" in result["baseline"]) == (False, 3, False)
    [row] = csv.DictReader(io.StringIO(minesweep(*command, 3, "--format", "csv").stdout))
    assert (row["passed"], row["candidate_blunders"], row["candidate_unjudged"]) == ("true", "3", "0")
    sql(minesweep.folder / "r.db", "DELETE FROM games WHERE position = 0 AND controller = 0")
    stored = ("compare", "r.db", "r.db", "--controller=old", "--controller=new", "--allow-incomplete")
    assert "new made 2 blunders in 2 games" in minesweep(*stored, "--max-blunders", 2).stdout


def test_a_new_controller_that_plays_alone_must_pass_the_gates(played):
    command = ("compare", "none", "faulty", "--allow-new", "--layouts", "s.yaml", "--max-ignored", 2)
    told = played(*command, "--max-faults", 0, status=1).stderr
    assert "past --max-faults 0" in told and "only --min-win-rate" not in told


def test_max_slowdown_fails_where_the_baseline_took_no_time(minesweep):
    minesweep.write("won.yaml", "{grid: ['...*'], start: [0, 0]}")
    done = minesweep("compare", "exact", "champion", "--layouts", "won.yaml", "--max-slowdown", 2, status=1)
    assert "the baseline took no time" in done.stderr
