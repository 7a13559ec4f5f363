"""Everything that is said of an option comes from its row in the table."""

import json
import shlex

import numpy
import pytest
from helpers import BEST_ISOLATION, LOSER, easy_suite, sql

from minesweep_cli import api
from minesweep_cli.cli.main import cli
from minesweep_cli.errors import InputError
from minesweep_cli.options import STORED, TABLE, Effect, Options, as_arguments, is_higher, names_with, parse_size
from minesweep_cli.referee.settings import Settings
from minesweep_cli.text import flag

# A value other than the default, for each option that can change a game.
CHANGED = {
    "bot_seed": 7,
    "repeat": 2,
    "move_timeout": 2.5,
    "game_timeout": 9.0,
    "load_timeout": 20.0,
    "memory": 512 * 1024**2,
    "max_ignored": 3,
    "no_withdrawal": True,
    "fresh_process": True,
}


@pytest.mark.parametrize("command", ["run", "tournament", "compare", "report", "check", "grade"])
def test_a_command_has_the_options_that_the_table_gives_it(command):
    has = {param.name for param in cli.get_command(None, command).params} & TABLE.keys()
    assert has == {name for name, row in TABLE.items() if command in row.commands and not row.is_config_only}


def test_a_referees_defaults_are_those_of_the_table():
    shared = {name: value for name, value in Settings()._asdict().items() if name in TABLE and name != "isolation"}
    assert shared and shared == {name: TABLE[name].default for name in shared}


def test_options_that_change_games_are_stored_taken_over_and_printed_in_a_rerun(minesweep):
    assert CHANGED.keys() == set(names_with(Effect.GAMES, Effect.LIMIT))
    command = ("run", minesweep.bot("bot", LOSER).name, "--out", "r.db", *BEST_ISOLATION)
    minesweep(*command, "--layouts", easy_suite(minesweep, 2), *as_arguments(CHANGED))
    rerun = minesweep(*command, "--update").stdout.split("  minesweep ")[1].splitlines()[0]
    minesweep(*shlex.split(rerun), "--out", "again.db")
    for file in ("r.db", "again.db"):
        settings = json.loads(sql(minesweep.folder / file, "SELECT setup FROM run")[0][0])["settings"]
        assert settings.keys() == set(names_with(*STORED))
        assert {name: settings[name] for name in CHANGED} == CHANGED
    assert "--memory 512MiB" in rerun and "--game-timeout 9 " in rerun


def test_a_file_that_is_older_than_an_option_was_played_with_its_default(minesweep):
    command = ("run", "exact", "--games", 1, "--out", "r.db", "--update")
    minesweep(*command)
    sql(minesweep.folder / "r.db", "UPDATE run SET setup = json_remove(setup, '$.settings.bot_seed')")
    assert "--bot-seed differs (0 and 4)" in minesweep(*command, "--bot-seed", 4, status=2).stderr


@pytest.mark.parametrize("name", [name for name, row in TABLE.items() if row.within])
def test_a_number_outside_its_range_is_refused(name):
    within, needed = TABLE[name].within, {"sequential": True}
    lowest_wrong = within.least if within.excludes_least else within.least - 1
    for wrong in (lowest_wrong, float("nan"), *([within.most + 1] if within.most < float("inf") else [])):
        with pytest.raises(InputError, match=f"{flag(name)} is .*; give a number"):
            Options(**needed, **{name: wrong})
    for right in (within.least + 1 if within.excludes_least else within.least, within.most):
        assert getattr(Options(**needed, **{name: right}), name) == right


@pytest.mark.parametrize(
    ("text", "size"), [("2GiB", 2 * 1024**3), ("2 g", 2 * 1024**3), ("0.5GB", 500_000_000), (40_000_000, 40_000_000)]
)
def test_a_size_is_printed_so_that_it_reads_back(text, size):
    assert parse_size(text) == size
    assert parse_size(as_arguments({"memory": size + 1024**2})[1]) == size + 1024**2


@pytest.mark.parametrize(
    "wrong",
    [
        {"games": "many"},
        {"games": 2.5},
        {"games": True},
        {"seed": "7"},
        {"move_timeout": "quick"},
        {"memory": []},
        {"isolation": "jail"},
        {"resume": "yes"},
        {"per_game": "no"},
        {"out": 3},
        {"env": 5},
        {"layouts": [1]},
        {"controllers": 5},
        {"controllers": b"exact"},
        {"shard": (1, 2)},
        {"only": 1},
    ],
    ids=str,
)
def test_the_python_call_refuses_a_wrong_type_by_name(wrong):
    with pytest.raises(InputError, match=next(iter(wrong))):
        api.tournament(**{"controllers": "exact", "games": 1} | wrong)


def test_the_python_call_takes_paths_generators_none_and_numpys_numbers(tmp_path):
    report = api.tournament(
        (name for name in ["exact"]),
        games=numpy.int64(2),
        move_timeout=numpy.float32(5),
        bot_seed=None,
        allow_read=tmp_path,
        out=tmp_path / "r.db",
        isolation="process",
    )
    assert report["controllers"][0]["games"] == 2


def test_a_size_is_printed_in_the_unit_that_fits_it():
    assert [as_arguments({"memory": parse_size(size)})[1] for size in ("1GB", "1500MB", "3G")] == [
        "1GB",
        "1500MB",
        "3GiB",
    ]


def test_no_limit_is_higher_than_any_limit():
    assert is_higher(None, 5) and is_higher(6, 5) and is_higher(True, False)
    assert not is_higher(5, None) and not is_higher(None, None) and not is_higher(5, 5)
