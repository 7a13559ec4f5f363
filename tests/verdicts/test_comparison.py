import pytest
from helpers import easy_suite, timeless, written_suite

LEFT = "def reveal(mines):\n    return False, 0, 0"
RIGHT = "def reveal(mines):\n    return False, 0, mines.cols - 1"


def rivals(minesweep, only_left, only_right, both=0):
    minesweep.bot("left", LEFT)
    minesweep.bot("right", RIGHT)
    written_suite(minesweep, ["...*"] * only_left + ["*..."] * only_right + ["...."] * both)
    return "left", "right", "--layouts", "s.yaml"


@pytest.mark.parametrize(
    ("left", "right", "verdict", "p", "status"),
    [
        (3, 9, "inconclusive", 0.14599609375, 0),
        (25, 45, "better", 0.02246289549, 0),
        (45, 25, "worse", 0.02246289549, 1),
    ],
)
def test_verdicts_and_statuses(minesweep, left, right, verdict, p, status):
    report = minesweep.json("compare", *rivals(minesweep, left, right, both=10), status=status)
    assert (report["verdict"], report["only_baseline"], report["only_candidate"]) == (verdict, left, right)
    assert report["p_value"] == pytest.approx(p)
    assert report["difference"] == pytest.approx((right - left) / (left + right + 10))
    assert report["difference_ci"][0] < report["difference"] < report["difference_ci"][1]
    assert [each["won_by"] for each in report["differing"]] == ["baseline"] * left + ["candidate"] * right


def test_the_sentence_the_layouts_and_what_would_settle_it(minesweep):
    text = " ".join(minesweep("compare", *rivals(minesweep, 3, 9, both=8)).stdout.split())
    assert text.startswith(
        "Inconclusive: right is not clearly better or worse than left: +30.0 points of win rate on 20 layouts"
    )
    assert "about 57 layouts" in text
    assert "by left Layout 1: left opens (0, 0) at move 1; right opens (0, 3), a mine, at move 1 Layout 2: " in text
    assert "at move 1 Won only by right Layout 4: " in text and "and 6 more" in text


def test_repeats_are_not_new_evidence(minesweep):
    command = rivals(minesweep, 3, 9)
    once, often = (minesweep.json("compare", *command, "--repeat", n) for n in (1, 20))
    for key in ("verdict", "p_value", "difference", "difference_ci", "only_baseline"):
        assert once[key] == often[key]
    assert once["candidate"]["win_rate_ci"] == often["candidate"]["win_rate_ci"]
    assert minesweep.json("tournament", *command, "--repeat", 20)["controllers"][0]["too_close_to_next"]


def test_the_leaderboard_tests_pairs_not_intervals(minesweep):
    ahead, behind = minesweep.json("tournament", *rivals(minesweep, 8, 0, both=30))["controllers"]
    assert not ahead["too_close_to_next"] and not behind["too_close_to_next"]
    # p is 0.031: enough for one pair, but not once a third controller makes three.
    command = rivals(minesweep, 6, 0, both=30)
    assert "≈" not in minesweep("tournament", *command).stdout
    minesweep.bot("right2", RIGHT)
    assert "1≈" in minesweep("tournament", "right2", *command).stdout


def test_a_slow_candidate_fails_only_past_max_slowdown(minesweep):
    minesweep.bot("quick", "import time\ndef reveal(mines):\n    time.sleep(0.01)\n    return False, 0, 0")
    minesweep.bot("slow", "import time\ndef reveal(mines):\n    time.sleep(0.3)\n    return False, 0, 0")
    command = ("compare", "quick", "slow", "--layouts", easy_suite(minesweep, 3))
    minesweep(*command)
    assert "Too slow" in minesweep(*command, "--max-slowdown", 2, status=1).stdout


def test_two_results_files_give_the_verdict_of_their_controllers(minesweep):
    *names, _, suite = command = rivals(minesweep, 12, 1)
    for name in names:
        minesweep("run", "-c", name, "--layouts", suite, "--out", f"{name}.db")
    live = minesweep.json("compare", *command, "--out", "both.db", status=1)
    for stored in (("left.db", "right.db"), ("both.db", "both.db", "--controller", "left", "--controller", "right")):
        report = minesweep.json("compare", *stored, status=1)
        assert (report["p_value"], report["differing"]) == (live["p_value"], live["differing"])
    minesweep("run", "-c", "right", "--games", 13, "--out", "other.db")
    assert "different layouts" in minesweep("compare", "left.db", "other.db", status=2).stderr
    assert "--controller" in minesweep("compare", "left.db", "both.db", status=2).stderr
    assert minesweep.json("compare", "left.db", "right", status=1)["differing"] == live["differing"]


def test_sequential_stops_at_the_same_layout_however_it_is_played(minesweep):
    command = ("compare", "exact", "single_point", "--layouts", "beginner", "--games", 100_000, "--sequential")
    first = minesweep.json(*command, "-j", 1, "--out", "a.db", status=1)
    second = minesweep.json(*command, "-j", 3, "--out", "b.db", status=1)
    resumed = minesweep.json(*command, "--out", "b.db", "--resume", status=1)
    assert first["verdict"] == "worse"
    assert first["layouts"] == second["layouts"] == resumed["layouts"] < 100
    stored = [minesweep.json("report", file, "--per-game") for file in ("a.db", "b.db")]
    assert stored[0]["complete"] and timeless(stored[0]) == timeless(stored[1])


def test_sequential_ends_for_identical_controllers_and_at_the_cap(minesweep):
    command = ("compare", "single_point", "single_point", "--layouts", "beginner", "--sequential", "--games")
    same, capped = minesweep.json(*command, 10**6), minesweep.json(*command, 30)
    assert (same["verdict"], same["within_margin"], same["layouts"]) == ("inconclusive", True, 150)
    assert (capped["verdict"], capped["within_margin"], capped["layouts"]) == ("inconclusive", False, 30)


def test_a_candidate_that_does_not_load_is_bad_input(minesweep):
    minesweep.bot("broken", "def (")
    assert "does not load" in minesweep("compare", "exact", "broken", status=2).stderr


def test_an_unfinished_comparison_says_so(minesweep):
    for name, part in (("exact", "1/1"), ("champion", "1/2")):
        minesweep("run", "-c", name, "--games", 10, "--shard", part, "--out", f"{name}.db")
    assert minesweep.json("compare", "exact.db", "champion.db", status=1)["complete"] is False
    text = minesweep("compare", "exact.db", "champion.db", "--allow-incomplete", "--format", "markdown").stdout
    assert "5 layouts not played by both" in text and "passed" not in text


def test_the_default_suite_needs_guesses_and_every_report_names_its_suites(minesweep):
    assert minesweep.json("compare", "exact", "champion", "--games", 2)["suites"] == ["beginner"]
    names = [f"suite{number}" for number in range(5)]
    suites = [f"--layouts={easy_suite(minesweep, 1, f'{name}.yaml')}" for name in names]
    minesweep("run", "exact", *suites, "--out", "r.db")
    for command in (("report", "r.db"), ("compare", "r.db", "r.db")):
        for format_name in ("table", "json", "csv", "markdown", "junit", "html"):
            report = minesweep(*command, "--format", format_name).stdout
            assert all(name in report for name in names)
    assert all(name in minesweep("explain", "r.db").stdout for name in names)


def test_namesakes_are_named_from_the_working_folder(minesweep):
    for name in ("old/bot", "bot"):
        minesweep.bot(name, LEFT)
    report = minesweep.json("compare", "old/bot", "bot", "--layouts", easy_suite(minesweep, 1))
    assert (report["baseline"]["name"], report["candidate"]["name"]) == ("old/bot", "bot")
    assert minesweep.json("run", "old/bot", "--layouts", "easy.yaml")["controllers"][0]["name"] == "bot"


def test_junit_gives_the_slowdown_as_its_reason_in_an_unfinished_comparison_too(minesweep):
    for name, part in (("exact", "1/1"), ("champion", "1/2")):
        minesweep("run", "-c", name, "--games", 4, "--shard", part, "--out", f"{name}.db")
    done = minesweep("compare", "exact.db", "champion.db", "--max-slowdown", 1e-6, "--format", "junit", status=1)
    assert 'type="too_slow" message="Too slow: ' in done.stdout
