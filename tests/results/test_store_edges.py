"""What a results file takes, refuses and gives back, as the commands show it."""

from helpers import easy_suite


def run(minesweep, *options, layouts=2):
    minesweep.bot("bot", "def reveal(mines):\n    return False, 0, 0")
    return minesweep.json("run", "bot", "--layouts", easy_suite(minesweep, layouts), "--per-game", *options)


def stored_games(minesweep, file):
    return minesweep.json("report", file, "--per-game")["games"]


def test_an_empty_file_is_written_without_overwrite(minesweep):
    minesweep.write("r.db", "")
    assert run(minesweep, "--out", "r.db")["games"] == stored_games(minesweep, "r.db")


def test_a_file_name_is_not_read_as_a_uri(minesweep):
    assert run(minesweep, "--out", "run #1 %41.db")["games"] == stored_games(minesweep, "run #1 %41.db")


def test_every_game_of_a_long_run_is_read_back(minesweep):
    played = minesweep.json(
        "run", "random_pick", "--layouts", "beginner", "--games", 1202, "--per-game", "--out", "r.db"
    )["games"]
    assert len(played) == 1202
    assert stored_games(minesweep, "r.db") == played


def test_a_game_in_two_files_is_merged_once_and_alike_in_either_order(minesweep):
    played = [run(minesweep, "--out", file)["games"] for file in ("a.db", "b.db")]
    minesweep("merge", "a.db", "b.db", "--out", "all.db")
    merged = stored_games(minesweep, "all.db")
    assert merged in played
    minesweep("merge", "b.db", "a.db", "--out", "all.db", "--overwrite")
    assert stored_games(minesweep, "all.db") == merged


def test_resume_refuses_the_same_boards_under_other_names(minesweep):
    run(minesweep, "--out", "r.db", layouts=1)
    minesweep.write("easy.yaml", "layouts: [{name: renamed, grid: ['...*']}]")
    done = minesweep("run", "bot", "--layouts", "easy.yaml", "--out", "r.db", "--resume", status=2)
    assert "layouts differ" in done.stderr


def test_shards_with_their_controllers_in_another_order_are_merged_by_name(minesweep):
    for name, column in (("one", 0), ("two", 3)):
        minesweep.bot(name, f"def reveal(mines):\n    return False, 0, {column}")
    options = "--layouts", easy_suite(minesweep, 2)
    minesweep("tournament", "one", "two", *options, "--shard", "1/2", "--out", "1.db")
    minesweep("tournament", "two", "one", *options, "--shard", "2/2", "--out", "2.db")
    minesweep("merge", "1.db", "2.db", "--out", "all.db")
    assert [(row["name"], row["wins"]) for row in minesweep.json("report", "all.db")["controllers"]] == [
        ("one", 2),
        ("two", 0),
    ]
