"""Tests the judgement of each edit of a controller, and the sentences that report it."""

import shutil
from contextlib import closing

import pytest
from helpers import DATA, LOSER, ROOT, WINNER, set_times
from pages import game, games_won, stored

from minesweep_cli.options import Options
from minesweep_cli.reports import history_wording
from minesweep_cli.results.store import Store
from minesweep_cli.verdicts.edits import histories_of
from minesweep_cli.verdicts.report import make_report


def histories(path, **options):
    with closing(Store.open(path)) as store:
        return histories_of(make_report(store, Options(**{"history": True} | options)))


def assert_agrees_with_compare(minesweep, file, *, adjust_luck=False):
    """Check every edit in a results file against `minesweep compare`, and return the edits."""
    [history] = histories(minesweep.folder / file, adjust_luck=adjust_luck)
    *edited, first = history.versions
    assert edited and first.edit is None
    for version in edited:
        edit = version.edit
        command = ["compare", file, "-c", version.label, "--allow-incomplete"]
        if adjust_luck:
            command.append("--adjust-luck")
        compared = minesweep.json(*command, status=int(edit.verdict == "worse"))
        assert (edit.verdict, edit.timing.verdict) == (compared["verdict"], compared["time_verdict"])
        assert (edit.difference, list(edit.interval)) == (compared["difference"], compared["difference_ci"])
        assert edit.layout_count == compared["layouts"]
    return [version.edit for version in edited]


def play_as(minesweep, bundled, *more):
    """Give `bot` the code of a bundled controller, and play it into r.db."""
    minesweep.bot("bot", (ROOT / "controllers" / bundled / "minesweeper_controller.py").read_text(encoding="utf-8"))
    minesweep("run", "bot", "--out", "r.db", "--update", *more)


@pytest.mark.parametrize("more", [(), ("--repeat", 2), ("--layouts", "intermediate"), ("--shard", "1/2")])
def test_edits_agree_with_compare_after_the_run_grew(minesweep, more):
    play_as(minesweep, "single_point", "--layouts", "beginner", "--games", 40, *more)
    play_as(minesweep, "exact", "--games", 60)
    play_as(minesweep, "random_pick", "--games", 80)
    for adjust_luck in (False, True):
        last, first = assert_agrees_with_compare(minesweep, "r.db", adjust_luck=adjust_luck)
        assert last.verdict == "worse" and first.difference > 0 and 2 * last.layout_count == 3 * first.layout_count


def test_copies_of_a_board_count_once(minesweep):
    minesweep.write("s.yaml", "layouts:\n" + "  - grid: ['...*']\n" * 9 + "  - grid: ['....*']\n")
    for source in (LOSER, WINNER):
        minesweep.bot("bot", source)
        minesweep("run", "bot", "--layouts", "s.yaml", "--out", "r.db", "--update")
    [edit] = assert_agrees_with_compare(minesweep, "r.db")
    assert (edit.layout_count, edit.verdict) == (2, "inconclusive")


def test_an_edit_that_a_sequential_test_stopped_is_judged_by_that_test(minesweep):
    play_as(minesweep, "random_pick", "--layouts", "beginner", "--games", 300)
    shutil.copy(ROOT / "controllers/exact/minesweeper_controller.py", minesweep.folder / "bot")
    minesweep("compare", "r.db", "bot", "--sequential", "--margin", 0.1, "--out", "r.db", "--update")
    [edit] = assert_agrees_with_compare(minesweep, "r.db")
    assert edit.verdict == "better" and edit.layout_count < 300


def test_the_versions_in_a_file_of_an_earlier_release_are_judged(minesweep):
    shutil.copy(DATA / "version-2/history.db", minesweep.folder)
    [edit] = assert_agrees_with_compare(minesweep, "history.db")
    assert edit.difference > 0


def test_without_history_no_edit_is_judged(minesweep):
    file = stored(minesweep, {"bot~1": games_won(0, 3), "bot": games_won(3, 3)}, 3)
    assert histories(minesweep.folder / file, history=False) == []


def lead(minesweep, games, **more):
    return history_wording.lead(histories(minesweep.folder / stored(minesweep, games, 30, **more)))


def test_an_edit_is_judged_in_time_too(minesweep):
    file = stored(minesweep, {"bot~1": games_won(30, 30), "bot": games_won(30, 30)}, 30)
    set_times(minesweep.folder / file, "0.02 / (controller + 1)")
    assert_agrees_with_compare(minesweep, file)
    assert history_wording.lead(histories(minesweep.folder / file)) == (
        "The last edit made bot 2.0× as fast. Its wins show no clear change: +0.00 points of win rate on 30 "
        "layouts that it shares with bot~1 (95% interval -8.7 to +8.7)."
    )


def test_a_small_gain_is_not_called_better(minesweep):
    said = lead(minesweep, {"bot~1": games_won(20, 30), "bot": games_won(21, 30)})
    assert said.startswith("The last edit made no clear change to bot: +3.3 points")


def test_versions_with_no_shared_layout_are_not_judged(minesweep):
    said = lead(minesweep, {"bot~1": [game(0)], "bot": [game(1)]})
    assert said == "The last edit cannot be judged, as bot and bot~1 have finished no layout in common."


def test_a_version_that_did_not_load_is_passed_over(minesweep):
    games = {"bot~2": games_won(0, 30), "bot~1": [], "bot": games_won(30, 30)}
    [history] = histories(minesweep.folder / stored(minesweep, games, 30, load_errors={"bot~1": "SyntaxError"}))
    assert [row[:3] for row in history_wording.rows(history)] == [
        ["bot", "bot~2", "better"],
        ["bot~1", "-", "did not load"],
        ["bot~2", "-", "the first version"],
    ]


@pytest.mark.parametrize(
    ("broken", "said"),
    [
        ("bot", "bot did not load, so its last edit cannot be judged."),
        ("bot~1", "bot is the first version that loaded, so there is nothing to compare it with."),
    ],
)
def test_an_edit_needs_two_versions_that_loaded(minesweep, broken, said):
    games = {"bot~1": [game(0)], "bot": [game(0)]} | {broken: []}
    assert lead(minesweep, games, load_errors={broken: "SyntaxError"}) == said
