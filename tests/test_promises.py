"""What was released keeps working. The lists in data/ were recorded from the releases: never edit one."""

import json

import pytest
from helpers import DATA
from surface import surface

from minesweep_cli import api
from minesweep_cli.game.record import GameRecord
from minesweep_cli.results.schema import GAME_COLUMNS


def test_every_released_command_option_name_field_and_column_still_exists(tmp_path):
    today = surface(tmp_path)
    releases = [json.loads(file.read_text()) for file in DATA.glob("surface-*.json")]
    assert releases
    for released in releases:
        for kind in ("commands", "python", "json"):
            assert set(released[kind]) - set(today[kind]) == set()
        for table, header in released["csv"].items():
            columns = header.split(",")
            assert today["csv"][table].split(",")[: len(columns)] == columns, "new columns go last"


@pytest.mark.parametrize("isolation", ["process", "none"])
def test_the_python_call_takes_every_released_option(minesweep, isolation):
    suite = minesweep.write("s.yaml", "generate: {count: 4}")
    chosen = {"games": 3, "seed": 1, "bot_seed": 2, "repeat": 2, "only": None, "jobs": 1, "shard": "1/2"}
    limits = {"move_timeout": 5, "game_timeout": 9, "load_timeout": 9, "memory": "1GiB", "fresh_process": False}
    rest = {"cluster": None, "allow_read": [], "env": [], "out": suite.with_suffix(".db"), "overwrite": True}
    report = api.tournament("exact", suite, isolation=isolation, resume=False, **chosen, **limits, **rest)
    assert report["controllers"][0]["games"] == 4


def test_the_stored_columns_line_up_with_a_records_fields():
    """After renaming a field, map its new name to the old column here."""
    renamed = {"layout_index": "position", "layout_name": "layout"}
    assert tuple(renamed.get(field, field) for field in GameRecord._fields) == GAME_COLUMNS
