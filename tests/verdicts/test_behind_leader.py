"""Tests how a leaderboard shows who is surely behind its leader."""

import csv
import io

from helpers import LOSER, WINNER, by_name, easy_suite, set_times, written_suite

# On the boards that `sweep` writes, this wins the first `skill` layouts.
SKILLED = "def reveal(mines, skill=0):\n    return False, 0, 0 if mines.cols - 3 <= skill else mines.cols - 1"


def sweep(shell, skills, *more):
    shell.bot("bot", SKILLED)
    suite = written_suite(shell, ["." * width + "*" for width in range(3, 19)])
    shell("tournament", *(f"bot:skill={skill}" for skill in skills), "--layouts", suite, *more, "--out", "r.db")


def behind(report):
    return [row["behind_leader"] for row in report["controllers"]]


def test_a_chain_of_close_rows_still_shows_who_is_behind(minesweep):
    sweep(minesweep, (16, 12, 8, 4, 0))
    report = minesweep.json("report", "r.db")
    assert [row["too_close_to_next"] for row in report["controllers"]] == [True] * 4 + [False]
    assert behind(report) == [False, False, False, True, True]
    for format_name in ("table", "markdown", "junit", "html"):
        text = minesweep("report", "r.db", "--format", format_name).stdout.replace("`", "")
        assert "The leader, bot:skill=16, is surely ahead of bot:skill=4, bot:skill=0." in text
    rows = list(csv.reader(io.StringIO(minesweep("report", "r.db", "--format", "csv").stdout)))
    assert [row[-1] for row in rows] == ["behind_leader", "false", "false", "false", "true", "true"]


def test_many_are_named_by_their_ranks(minesweep):
    sweep(minesweep, (16, 15, 1, 0, -1, -2, -3, -4))
    # The last five win nothing, and so share rank 4.
    assert "The leader, bot:skill=16, is surely ahead of ranks 3 to 4." in minesweep("report", "r.db").stdout


def test_an_own_report_says_where_it_stands_and_names_no_rival(minesweep):
    sweep(minesweep, (16, 12, 0))
    for skill, is_behind, sentence in ((12, False, "The gap to the leader may be chance."), (0, True, "Surely behind")):
        command = ("report", "r.db", "-c", f"bot:skill={skill}")
        assert behind(minesweep.json(*command)) == [is_behind]
        for format_name in ("table", "markdown", "junit", "html", "gradescope"):
            text = minesweep(*command, "--format", format_name).stdout
            assert sentence in text and "skill=16" not in text
    assert "leader" not in minesweep("report", "r.db", "-c", "bot:skill=16").stdout


def test_each_suite_has_its_own_leader(minesweep):
    for name, source in (("left", WINNER), ("left2", WINNER), ("right", LOSER)):
        minesweep.bot(name, source)
    suites = easy_suite(minesweep, 9, "a.yaml"), easy_suite(minesweep, 8, "b.yaml", row="*...")
    minesweep("tournament", "left", "left2", "right", *(f"--layouts={suite}" for suite in suites), "--out", "r.db")
    set_times(minesweep.folder / "r.db", 0.01)
    rows = by_name(minesweep.json("report", "r.db"))
    assert [[suite["behind_leader"] for suite in rows[name]["suites"]] for name in ("left", "right")] == [
        [False, True],
        [True, False],
    ]
    assert not any(row["behind_leader"] for row in rows.values())
    for format_name in ("table", "markdown", "html"):
        assert (
            "The leader, right, is surely ahead of left, left2."
            in minesweep("report", "r.db", "--format", format_name).stdout
        )
    table = csv.DictReader(io.StringIO(minesweep("report", "r.db", "--format", "csv", "--per-suite").stdout))
    assert [row["suite"] for row in table if row["name"] == "right" and row["behind_leader"] == "true"] == ["a"]


def test_time_counts_where_wins_tie_and_a_controller_without_games_is_not_behind(minesweep):
    for name, source in (("a", WINNER), ("b", WINNER), ("broken", "def (")):
        minesweep.bot(name, source)
    minesweep("tournament", "a", "b", "broken", "--layouts", easy_suite(minesweep, 15), "--out", "r.db")
    set_times(minesweep.folder / "r.db", "0.01 * (controller + 1)")
    assert behind(minesweep.json("report", "r.db")) == [False, True, False]
    assert "surely ahead" not in minesweep("report", "r.db").stdout, "without a ≈, the table says it already"


def test_an_earlier_version_may_lead_a_history_but_not_a_controllers_own_report(minesweep):
    for source in (WINNER, LOSER):
        minesweep.bot("bot", source)
        minesweep("run", "bot", "--layouts", easy_suite(minesweep, 9), "--out", "r.db", "--update")
    assert behind(minesweep.json("report", "r.db", "--history")) == [False, True]
    [own] = minesweep.json("report", "r.db", "--history", "-c", "bot")["controllers"]
    assert (own["rank"], own["behind_leader"]) == (1, False)
