import csv
import random
import shutil

import pytest
from helpers import DATA, by_name

from minesweep_cli.layouts.generate import Generator
from minesweep_cli.referee.match import bot_seed
from minesweep_cli.stats.luck import Mean
from minesweep_cli.stats.sequential import AdjustedSequentialTest

BEGINNER = ("--layouts", "beginner", "--seed", 11)
# Two cells and one mine, with no protection: every game is one toss of a coin.
TOSSES = "rows: 1\ncols: 2\nfirst_click: any\nlayouts:\n  - generate: {count: 400, mines: 1, seed: 3}\n"
FIRST, SECOND = (f"def reveal(mines):\n    return False, 0, {x}\n" for x in (0, 1))


def width(interval):
    return interval[1] - interval[0]


def test_a_coin_toss_is_worth_a_half_however_it_falls(minesweep):
    minesweep.write("tosses.yaml", TOSSES)
    bots = minesweep.bot("first", FIRST), minesweep.bot("second", SECOND)
    report = minesweep.json("tournament", *bots, "--layouts", "tosses.yaml", "--adjust-luck", "--repeat", 2)
    for row in report["controllers"]:
        assert row["win_rate"] != 0.5
        assert row["adjusted_win_rate"] == pytest.approx(0.5, abs=0.001)
        assert width(row["adjusted_win_rate_ci"]) < width(row["win_rate_ci"]) / 5
    assert report["controllers"][0]["too_close_to_next"]
    unlucky = min(report["controllers"], key=lambda row: row["win_rate"])
    gated = ("run", unlucky["name"], "--layouts", "tosses.yaml", "--min-win-rate", 0.498)
    minesweep(*gated, status=1)
    assert "adjusted" in minesweep(*gated, "--adjust-luck").stdout


def test_intervals_narrow_for_a_strong_bot_and_do_not_widen_for_a_weak_one(minesweep):
    played = ("tournament", "champion", "exact", "random_pick", *BEGINNER, "--games", 2000, "--out", "r.db")
    rows = by_name(minesweep.json(*played, "--adjust-luck"))
    strong, weak = rows["champion"], rows["random_pick"]
    assert width(strong["adjusted_win_rate_ci"]) < width(strong["win_rate_ci"]) / 1.7
    assert strong["adjusted_win_rate_ci"][0] < 0.917 < strong["adjusted_win_rate_ci"][1]
    assert weak["adjusted_win_rate"] < 0.002 and width(weak["adjusted_win_rate_ci"]) < 1.2 * width(weak["win_rate_ci"])
    assert by_name(minesweep.json("report", "r.db", "--adjust-luck", "--hide-boards")) == rows
    assert "adjusted_win_rate" not in minesweep("report", "r.db", "--format", "json").stdout
    [first, *_] = csv.DictReader(minesweep("report", "r.db", "--adjust-luck", "--format", "csv").stdout.splitlines())
    assert float(first["adjusted_win_rate"]) == rows[first["name"]]["adjusted_win_rate"]
    for name in ("markdown", "junit", "html"):
        assert "adjusted rate" in minesweep("report", "r.db", "--adjust-luck", "--format", name).stdout

    compared = ("compare", "r.db", "r.db", "--controller", "exact", "--controller", "champion")
    raw, adjusted = minesweep.json(*compared), minesweep.json(*compared, "--adjust-luck")
    assert width(adjusted["difference_ci"]) < width(raw["difference_ci"]) / 2.5
    assert adjusted["difference"] == pytest.approx(strong["adjusted_win_rate"] - rows["exact"]["adjusted_win_rate"])
    assert adjusted["only_candidate"] == raw["only_candidate"]


def test_suites_and_shards_are_adjusted_as_the_whole_run_is(minesweep):
    minesweep.write("tosses.yaml", TOSSES)
    played = ("run", "exact", "--layouts", "beginner", "--layouts", "tosses.yaml", "--games", 100)
    [whole] = minesweep.json(*played, "--adjust-luck")["controllers"]
    for shard in (1, 2):
        minesweep(*played, "--shard", f"{shard}/2", "--out", f"{shard}.db")
    minesweep("merge", "1.db", "2.db", "--out", "all.db")
    [merged] = minesweep.json("report", "all.db", "--adjust-luck")["controllers"]
    assert merged["adjusted_win_rate_ci"] == whole["adjusted_win_rate_ci"]
    assert merged["suites"][1]["adjusted_win_rate"] == pytest.approx(0.5, abs=0.01)


def test_a_lead_in_one_suite_is_no_lead_in_another(minesweep):
    minesweep.write("tosses.yaml", TOSSES)
    suites = ("--layouts", "beginner", "--layouts", "tosses.yaml", "--games", 100)
    rows = by_name(minesweep.json("tournament", "exact", "random_pick", *suites, "--adjust-luck"))
    assert [suite["behind_leader"] for suite in rows["random_pick"]["suites"]] == [True, False]
    assert [suite["behind_leader"] for suite in rows["exact"]["suites"]] == [False, False]


def test_a_sequential_verdict_is_the_same_at_any_jobs_and_from_its_file(minesweep):
    command = ("compare", "single_point", "champion", *BEGINNER, "--games", 5000, "--sequential", "--adjust-luck")
    live, other = minesweep.json(*command, "--out", "r.db"), minesweep.json(*command, "--jobs", 1)
    stored = minesweep.json("compare", "r.db", "r.db", "--controller", "single_point", "--controller", "champion")
    assert live["verdict"] == "better" and live["layouts"] < 500
    assert {(each["verdict"], each["layouts"], each["difference"]) for each in (other, stored)} == {
        ("better", live["layouts"], live["difference"])
    }
    assert "--adjust-luck differs" in minesweep(*command[:-1], "--out", "r.db", "--resume", status=2).stderr


@pytest.mark.parametrize("layouts", ["standard", "contest"])
def test_layouts_that_are_not_uniform_are_refused(minesweep, layouts):
    played = ("exact", "--layouts", layouts, "--games", 2)
    minesweep("run", *played, "--out", "r.db")
    for command in (
        ("run", *played),
        ("compare", "champion", *played),
        ("report", "r.db"),
        ("compare", "r.db", "r.db"),
    ):
        assert "not known to be uniform" in minesweep(*command, "--adjust-luck", status=2).stderr


def test_version_1_qualifies_where_the_first_click_was_protected(minesweep):
    statuses = set()
    for file in (DATA / "version-1").glob("*.db"):
        shutil.copy(file, minesweep.folder)
        done = minesweep.start("report", file.name, "--adjust-luck", "--format", "json")
        out, err = done.communicate()
        assert "not known to be uniform" in err if done.returncode else "adjusted_win_rate" in out
        statuses.add(done.returncode)
    assert statuses == {0, 2}


def test_an_inconclusive_comparison_suggests_it_only_where_it_applies(minesweep):
    assert "--adjust-luck" in minesweep("compare", "exact", "champion", *BEGINNER, "--games", 5).stdout
    assert (
        "--adjust-luck" not in minesweep("compare", "exact", "champion", "--layouts", "standard", "--games", 5).stdout
    )


def test_a_bot_that_knows_the_boards_is_named(minesweep):
    minesweep.write("tosses.yaml", TOSSES)
    safe = [1 - Generator(1, 2, 1, 3, first_click="any").layout(index).mines[0] for index in range(400)]
    # The cheat's first random number tells it which game this is.
    by_draw = {random.Random(bot_seed(0, index, 1)).random(): cell for index, cell in enumerate(safe)}
    minesweep.bot("cheat", f"import random\ndef reveal(mines):\n    return 0, 0, {by_draw}[random.random()]")
    command = ("run", "cheat", "--layouts", "tosses.yaml", "--jobs", 1, "--adjust-luck", "--isolation", "none")
    assert "knows the boards" in " ".join(minesweep(*command, "--no-withdrawal").stdout.split())


def test_an_interval_leaves_out_zero_exactly_when_p_is_below_five_percent():
    chance = random.Random(1)
    for _ in range(2000):
        gains = Mean.of(chance.choice([0, 0, 0.5, 1, -0.3]) for _ in range(chance.randrange(1, 60)))
        low, high = gains.interval(-1)
        assert (gains.p_value < 0.05) == (low > 0 or high < 0)


@pytest.mark.parametrize(("shift", "wrong", "most"), [(0, {"better", "worse"}, 0.06), (0.02, {"inconclusive"}, 0.08)])
def test_the_sequential_test_keeps_its_error_rates_on_heavy_tails(shift, wrong, most):
    chance, errors = random.Random(2), 0
    for _ in range(400):
        test = AdjustedSequentialTest(0.02)
        while not test.add(chance.gauss(0, 0.05) + (chance.random() < 0.005 + shift) - (chance.random() < 0.005)):
            pass
        errors += test.verdict in wrong
    assert errors / 400 <= most
