"""The parsed copy of the bundled suites holds what their YAML holds, and is not used for a suite that was edited."""

import json

import pytest
from helpers import ROOT

from minesweep_cli import bundled
from minesweep_cli.layouts.parsed_suites import read_bundled
from minesweep_cli.layouts.reading import read_file
from minesweep_cli.signatures import file_hash


def without_lines(suite):
    return suite._replace(entries=tuple(entry._replace(where="") for entry in suite.entries))


def test_the_copy_is_up_to_date():
    copy = json.loads((ROOT / "minesweep_cli/layouts/parsed_suites.json").read_bytes())
    hashes = [file_hash(path).hex() for path in bundled.suites().values()]
    assert list(copy) == hashes, "run `python -m minesweep_cli.layouts.parsed_suites`"


@pytest.mark.parametrize("name", bundled.suites())
def test_the_copy_of_a_suite_is_what_its_yaml_says(name):
    path = bundled.suites()[name]
    assert without_lines(read_bundled(path)) == without_lines(read_file(path).suite)


def test_an_edited_suite_is_read_from_its_yaml(tmp_path):
    edited = tmp_path / "beginner.yaml"
    edited.write_bytes(bundled.suites()["beginner"].read_bytes().replace(b"mines: 10", b"mines: 11"))
    assert read_bundled(edited).entries[0].source.mines == 11
