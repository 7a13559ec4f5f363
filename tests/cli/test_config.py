"""Tests `--config FILE`, and `check` on the sizes of board that such a file names."""

import pytest
from helpers import BEST_ISOLATION, LOSER, WINNER, by_name, easy_suite, needs_sandbox

from minesweep_cli.config import read_config
from minesweep_cli.errors import InputError
from minesweep_cli.options import TABLE
from minesweep_cli.rubric import SuitePoints

COURSE = """
layouts: [easy.yaml, hard.yaml]
move-timeout: 2
late_penalty: 0.1
rubric:
  easy: {points: 40, full_at: 0.8}
  hard: {points: 60, zero_at: 0.25, full_at: 0.75}
"""


def course(shell, more=""):
    easy_suite(shell, 3, "course/easy.yaml")
    easy_suite(shell, 2, "course/hard.yaml", row="....*")
    shell.write("course/course.yaml", COURSE + more)
    shell.bot("ann", WINNER)
    shell.bot("bob", LOSER)
    return "--config", "course/course.yaml", *BEST_ISOLATION


def read(tmp_path, text, command="tournament"):
    (tmp_path / "c.yaml").write_text(text, encoding="utf-8")
    return read_config(str(tmp_path / "c.yaml"), command)


def test_every_command_takes_the_keys_that_apply_to_it(minesweep):
    config = course(minesweep, "max-slowdown: 1000\nper_suite: yes\ncolumn: Project\n")
    assert by_name(minesweep.json("run", "ann", *config))["ann"]["wins"] == 5
    assert minesweep.json("tournament", "ann", "bob", "--out", "r.db", *config)["suites"] == ["easy", "hard"]
    assert minesweep.json("compare", "bob", "ann", *config)["layouts"] == 5
    stored = ("compare", "r.db", "r.db", "--controller", "bob", "--controller", "ann", *config[:2])
    assert minesweep.json(*stored)["layouts"] == 5
    assert "applies only when games are played" in minesweep(*stored, "--games", 1, status=2).stderr
    assert "hint" not in minesweep("check", "ann", *config).stdout
    assert "--move-timeout 2 " in minesweep("report", "r.db", "-c", "bob", *config[:2]).stdout


def test_a_typed_option_replaces_the_files(minesweep):
    config = course(minesweep, "format: csv\ncontroller: ../bob\nout: r.db\nupdate: true\n")
    assert minesweep("run", *config).stdout.splitlines()[1].startswith("bob,1,5,0,")
    report = minesweep.json("run", "ann", *config, "--layouts", "course/hard.yaml", "--overwrite")
    assert report["suites"] == ["hard"] and list(by_name(report)) == ["ann"]
    assert list(by_name(minesweep.json("report", "course/r.db"))) == ["ann"]


def test_a_file_is_read_only_when_it_is_named(minesweep):
    for name in ("course.yaml", "minesweep.yaml", "config.yaml", "ann/course.yaml"):
        minesweep.write(name, "games: 1")
    assert by_name(minesweep.json("run", minesweep.bot("ann", WINNER), "--layouts", "patterns"))["ann"]["games"] > 1


def test_a_folder_where_the_command_runs_cannot_stand_in_for_a_bundled_suite(minesweep):
    easy_suite(minesweep, 1, "beginner/won.yaml")
    minesweep.write("course/course.yaml", "layouts: beginner\ngames: 2")
    assert minesweep.json("run", "exact", "--config", "course/course.yaml")["suites"] == ["beginner"]


@needs_sandbox
def test_a_controller_cannot_read_the_file_and_its_seed(minesweep):
    minesweep.bot("bot", "import os\ndef reveal(mines):\n    open(os.path.dirname(__file__) + '/c.yaml').read()")
    minesweep.write("bot/c.yaml", "layouts: beginner\ngames: 1\nseed: 12345678901234567890")
    assert "c.yaml is kept from the controller" in minesweep("run", "bot", "--config", "bot/c.yaml").stderr


def test_values_are_read_as_people_type_them(tmp_path):
    text = (
        "--Move_Timeout: 2,5\ngames: 1,000\nmemory: 512 MiB\nmin win rate: 80 %\nseed: Random\nfresh-process: no\n"
        "verbose: Yes\nenv: TOKEN\nallow-read: [data, /usr]\nisolation: Process\n"
        "rubric: {Easy: {Points: 12.5, zero-at: 10%}, hard: 60}"
    )
    assert read(tmp_path, text) == {
        "move_timeout": 2.5,
        "games": 1000,
        "memory": 512 * 1024**2,
        "min_win_rate": 0.8,
        "seed": "random",
        "verbose": True,
        "env": ("TOKEN",),
        "allow_read": (str(tmp_path / "data"), "/usr"),
        "isolation": "process",
        "rubric": (SuitePoints("Easy", 12.5, 0.1, 1), SuitePoints("hard", 60, 0, 1)),
    }


def test_every_option_of_the_table_is_a_key(tmp_path):
    for name in TABLE.keys() - {"config"}:
        with pytest.raises(InputError, match=f"c.yaml:1: {name.replace('_', '-')} has no value"):
            read(tmp_path, f"{name}:")


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("move-timout: 2", 'unknown key "move-timout"; did you mean "move-timeout"?'),
        ("config: other.yaml", 'unknown key "config"'),
        ("repeat: 0", "--repeat is 0; give a number from 1"),
        ("repeat: 2.5", "repeat must be a whole number"),
        ("move-timeout: nan", "move-timeout must be a number"),
        ("move-timeout: 1,000", "move-timeout must be a number"),
        ("memory: 5", "32MiB or more"),
        ("update: maybe", "true or false"),
        ("format: pdf", "format must be one of table"),
        ("late_penalty: 10", "--late-penalty is 10; give a number from 0 to 1"),
        ("shard: 3", "give I/N"),
        ('out: "a\\0b"', "zero byte"),
        ("margin: 7", "--margin is 7"),
        ("rubric: [easy]", "rubric must"),
        ("rubric: {}", "rubric must"),
        ("rubric: {easy: {full_at: 0.8}}", 'suite "easy": it has no points'),
        ("rubric: {easy: {points: -1}}", "points must be"),
        ("rubric: {easy: {points: 1, full_at: 80}}", "0.8 or 80%"),
        ("rubric: {easy: {points: 1, zero_at: 0.5, full_at: 0.5}}", "zero_at must be below full_at"),
        ("rubric: {easy: {points: 1, ful_at: 0.5}}", 'did you mean "full_at"?'),
    ],
)
def test_a_mistake_is_named_with_its_line(tmp_path, line, words):
    with pytest.raises(InputError) as raised:
        read(tmp_path, f"# The course\ngames: 5\n{line}\n")
    assert "c.yaml:3: " in str(raised.value) and words in str(raised.value)


def test_a_wrong_file_ends_with_status_2(minesweep):
    minesweep.write("c.yaml", "games: 5\ngmaes: 6")
    assert "c.yaml:2: unknown key" in minesweep("check", "exact", "--config", "c.yaml", status=2).stderr
    assert "no such file" in minesweep("run", "exact", "--config", "none.yaml", status=2).stderr


def test_check_plays_each_size_of_board_in_the_layouts(minesweep):
    first_hidden = "next((False, y, x) for y, row in enumerate(mines) for x, c in enumerate(row) if not c.is_revealed)"
    minesweep.bot("bot", f"def reveal(mines):\n    assert mines.rows < 100\n    return {first_hidden}")
    minesweep("check", "bot")
    minesweep.write(
        "final.yaml",
        """
        layouts:
          - generate: {rows: 9, cols: 9, mines: 10, count: 1000000}
          - generate: {rows: 200, cols: 200, mines: 500, count: 50}
        """,
    )
    minesweep.write("c.yaml", "layouts: final.yaml")
    for options in (("--layouts", "final.yaml"), ("--config", "c.yaml")):
        told = minesweep("check", "bot", *options, status=1).stdout
        assert "boards of 9×9, 200×200" in told and "crash in 3 games" in told and "(200×200)" in told


@needs_sandbox
def test_check_repeats_a_collected_bots_games_on_a_bundled_suite(minesweep):
    minesweep("new", "download/ann")
    minesweep("collect", "download", "--into", "class")
    assert "hint" not in minesweep("check", "class/ann", "--layouts", "beginner").stdout
