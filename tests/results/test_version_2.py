"""Files that the second release wrote."""

import json
import os
import shutil

import pytest
from helpers import DATA, WINNER, needs_sandbox, sql

FILES = sorted(file.stem for file in (DATA / "version-2").glob("*.db"))
SEQUENTIAL = "--layouts", "beginner", "--games", 5000, "--sequential", "--margin", 0.1


@pytest.fixture
def old(minesweep):
    shutil.copytree(DATA / "version-2", minesweep.folder, dirs_exist_ok=True)
    return minesweep


def whole(shell, file):
    return shell.json("report", file, "--per-game", "--history")


@pytest.mark.parametrize("name", FILES)
def test_a_file_reports_what_it_did_then_and_stays_untouched(old, name):
    file = old.folder / f"{name}.db"
    before = file.read_bytes()
    then, now = json.loads(file.with_suffix(".json").read_text()), whole(old, file.name)
    changed = set()
    # These list a board several times.
    if name in ("finished", "history", "killed", "limits", "rights", "shard-1", "shard-2"):
        changed |= {"win_rate", "win_rate_ci", "lead_over_next", "too_close_to_next"}
    if name in ("finished", "large", "large-plain"):  # The referee opens a start on these boards.
        changed |= {"cleared", "mean_cleared"}
    assert fields_of(now, then, changed) == fields_of(then, then, changed)
    assert file.read_bytes() == before


def fields_of(value, model, leaving_out):
    """Return the value with only the fields that the model has, at any depth."""
    if isinstance(model, dict):
        return {key: fields_of(value[key], model[key], leaving_out) for key in model.keys() - leaving_out}
    if isinstance(model, list):
        return [fields_of(ours, theirs, leaving_out) for ours, theirs in zip(value, model, strict=True)]
    return value


def test_its_games_get_no_credit_for_the_opening_and_its_copies_count_once(old):
    def figures(file):
        report = whole(old, file)
        [bot] = [row for row in report["controllers"] if row["name"] == "bot"]
        return bot["win_rate_ci"], bot["mean_cleared"], [game["cleared"] for game in report["games"][:20]]

    old("run", "bot", "--layouts", "finished.db", "--out", "today.db")
    assert figures("finished.db") == figures("today.db")
    old("run", "bot", "--out", "finished.db", "--update")
    assert version(old, "finished.db") == 3 and figures("finished.db") == figures("today.db")


def test_a_random_controller_plays_its_stored_games_again(old):
    def played(report):
        return [(game["layout"], game["moves"]) for game in report["games"] if game["controller"] == "single_point"]

    assert played(old.json("run", "single_point", "--layouts", "grown.db", "--per-game")) == played(
        whole(old, "grown.db")
    )


def test_its_sequential_test_still_judges_its_pair(old):
    result = old.json("compare", "sequential.db", "sequential.db", "--controller=single_point", "--controller=exact")
    assert (result["verdict"], result["layouts"], result["complete"]) == ("better", 39, True)


def version(shell, file):
    return sql(shell.folder / file, "PRAGMA user_version")[0][0]


def test_a_killed_run_resumes_and_is_migrated(old):
    before = whole(old, "killed.db")["games"]
    old("run", "bot", "--layouts", "suite.yaml", "--out", "killed.db", "--resume")
    after = whole(old, "killed.db")
    assert (after["games"][:12], len(after["games"]), after["isolation"]) == (before, 40, "process")
    assert version(old, "killed.db") == 3


def test_a_sequential_run_keeps_its_verdict(old):
    then = old.json("compare", "sequential-plain.db", "-c", "random_pick", "-c", "single_point")
    result = old.json("compare", "random_pick", "single_point", *SEQUENTIAL, "--out", "sequential-plain.db", "--resume")
    assert (result["verdict"], result["layouts"]) == ("better", then["layouts"])


def test_games_of_the_earlier_solver_are_not_mixed_with_todays(old):
    told = old("compare", "single_point", "exact", *SEQUENTIAL, "--out", "sequential.db", "--resume", status=2).stderr
    assert "exact differ (it uses minesweep's solver, which this release has changed)" in told
    told = old("run", "exact", "--out", "large.db", "--update").stderr
    assert "which this release has changed); its earlier games are kept as exact~1" in told


def test_shards_merge_with_each_other_and_with_new_ones(old):
    old("run", "bot", "--layouts", "suite.yaml", "--shard", "2/2", "--out", "new-2.db")
    for second in ("shard-2.db", "new-2.db"):
        old("merge", second, "shard-1.db", "--out", "all.db", "--overwrite")
        assert (version(old, "all.db"), len(whole(old, "all.db")["games"])) == (3, 40)


def test_a_controller_keeps_its_identity_unless_it_has_a_file_that_was_not_covered(old):
    told = old("tournament", "bot", "prompted", "--out", "finished.db", "--update").stderr
    assert "prompted: 20 games to play; it has changed" in told and "  bot:" not in told
    assert "20 games kept, 0 to play" in old("run", "edited", "--out", "history.db", "--update").stderr
    old.write("edited/.setting", "1")
    assert "(.setting is new)" in old("run", "edited", "--out", "history.db", "--update").stderr


def test_a_grown_file_grows_on_with_its_secret_seed(old):
    before = whole(old, "grown.db")["games"]
    old("tournament", "--games", 11, "--out", "grown.db", "--update")
    after = whole(old, "grown.db")["games"]
    earlier_exact = [game | {"controller": "exact"} for game in after if game["controller"] == "exact~1"]
    assert len(after) == 44 + len(earlier_exact) and all(game in after + earlier_exact for game in before)
    assert "hidden" in old("report", "grown.db", "--format", "html").stderr


def test_its_seed_still_stands_for_the_written_boards_of_standard(old):
    def mines(file):
        return set(sql(old.folder / file, "SELECT mines FROM games WHERE layout = '1-one-cell'"))

    rerun = old("report", "finished.db", "--controller", "bot").stdout.split("  minesweep ")[1].splitlines()[0]
    old(*rerun.split(), "--out", "again.db")
    old("run", "exact", "--layouts", "standard", "--seed", 5, "--out", "finished.db", "--update")
    assert len(mines("finished.db")) == 1 and mines("again.db") == mines("finished.db")


def test_its_faults_are_hidden_too(old):
    report = old.json("report", "faults.db", "--per-game", "--controller", "faulty", "--hide-boards")
    assert "PRIVATE" not in str(report) and "minesweeper_controller" not in str(report)
    reasons = [game["reason"] for game in report["games"]]
    assert (reasons[0], reasons[2]) == ("ValueError", "no move within 0.5 s (--move-timeout)")


@needs_sandbox
def test_it_grants_no_rights_and_its_layouts_stay_secret(old):
    old.bot("late", WINNER)
    told = old("run", "late", "--out", "rights.db", "--update", status=2, env=os.environ | {"KEY": "1"}).stderr
    assert told.endswith("add --allow-read prompted --env KEY --allow-network\n")
    old.bot(".", "open('suite.yaml')\n" + WINNER)
    assert "holds layouts of the run" in old("compare", "shard-1.db", ".", status=2).stderr


def test_its_times_are_not_held_against_todays_on_large_boards(old):
    command = ("compare", "large-plain.db", "champion", "--max-slowdown", 1000)
    done = old(*command, status=1)
    assert "an earlier release timed one of the two" in done.stderr
    old("compare", "shard-1.db", "bot", "--max-slowdown", 1000)
    assert "played by an earlier release" in old("run", "single_point", "--out", "large-plain.db", "--update").stderr
    old(*command)


def test_games_that_a_used_process_spoiled_are_not_set_against_new_ones(old):
    assert whole(old, "slip.db")["controllers"][0]["wins"] == 1
    assert "shared a process; play them anew" in old("compare", "slip.db", "slip", status=2).stderr
    report = old.json("tournament", "slip", old.bot("late", WINNER), "--out", "slip.db", "--update")
    assert [row["wins"] for row in report["controllers"] if row["name"] == "slip"] == [8]


def test_faults_under_lower_limits_are_noted_until_they_are_retried(old):
    note = "slower has faults from before the limits were raised"
    assert note in old("report", "limits.db").stdout
    assert note in old("tournament", "slow", "slower", "--out", "limits.db", "--update").stdout
    assert note not in old("tournament", "slower", "--out", "limits.db", "--update", "--retry-faults").stdout


def test_what_a_controller_printed_as_it_failed_to_load_is_hidden(old):
    command = ("report", "limits.db", "--controller", "broken")
    assert "PRIVATE" in old(*command).stdout and "PRIVATE" not in old(*command, "--hide-boards").stdout


def test_a_migrated_file_still_notices_an_edit(old):
    old("run", "bot", "--layouts", "suite.yaml", "--out", "killed.db", "--resume")
    sql(old.folder / "killed.db", "UPDATE games SET outcome = 'mine'")
    assert "edited by another program" in old("report", "killed.db", status=2).stderr


def test_a_resume_on_another_files_layouts_keeps_its_controllers_seeds(old):
    old("run", "bot", "--layouts", "suite.yaml", "--out", "today.db")
    old("run", "bot", "--layouts", "today.db", "--out", "killed.db", "--resume")
    assert json.loads(sql(old.folder / "killed.db", "SELECT selection FROM suites")[0][0])["bot_seeds_follow_indexes"]


def test_a_version_that_a_rehearsal_retires_keeps_the_faults_that_were_to_be_retried(old):
    file = old.folder / "slip.db"
    sql(file, "CREATE TABLE spare AS SELECT * FROM games WHERE position = 7")
    sql(file, "UPDATE spare SET outcome = 'crash'")
    sql(file, "INSERT OR REPLACE INTO games SELECT * FROM spare")
    rows = old.json("run", "slip", "--out", "slip.db", "--update", "--retry-faults", "--history")["controllers"]
    assert {row["name"]: row["games"] for row in rows} == {"slip": 8, "slip~1": 8}
