"""Tests the commands `minesweep layouts list`, `show` and `generate`."""

import os
import re

import pytest
import yaml

from minesweep_cli.layouts.finding import find_suites


def titles(output):
    return re.findall(r"^(.+): \d+×\d+", output, re.MULTILINE)


def test_list_shows_the_bundled_suites(minesweep):
    rows = [line.split() for line in minesweep("layouts", "list").stdout.splitlines()]
    assert ["expert", "1,000", "16×30/99", "safe"] in rows


def test_list_draws_no_board_and_obeys_no_name(minesweep):
    minesweep.write("a.yaml", 'name: "[red]\\e[2J\\n"\ngenerate: {count: 100000000}\nstart: [0, 0]')
    [_, row] = minesweep("layouts", "list", "a.yaml").stdout.splitlines()
    assert row.split() == ["[red]\\x1b[2J\\n", "100,000,000", "9×9/10", "start"]


@pytest.mark.skipif(not os.path.exists("/dev/stdin"), reason="needs /dev/stdin")
def test_show_numbers_the_cells_and_marks_the_start(minesweep):
    done = minesweep("layouts", "show", "/dev/stdin", input="start: [1, 0]\ngrid: [.........x., ..........x]")
    assert done.stdout.splitlines() == [
        "stdin: 2×11, 2 mines, start (S) at [1, 0]",
        "                       1",
        "   0 1 2 3 4 5 6 7 8 9 0",
        "0  . . . . . . . . . * .",
        "1  S . . . . . . . . . *",
    ]


def test_show_says_how_to_see_more(minesweep):
    capped = minesweep("layouts", "show", "beginner")
    assert len(titles(capped.stdout)) == 10
    assert "--games N" in capped.stderr
    more = minesweep("layouts", "show", "beginner", "--games", 12)
    assert (len(titles(more.stdout)), more.stderr) == (12, "")
    one = minesweep("layouts", "show", "beginner", "--layout", "beginner/12")
    assert titles(one.stdout) == ["12"]
    assert more.stdout.endswith(one.stdout)


def test_generate_gives_the_boards_of_a_generate_entry(minesweep):
    options = "--rows 5 --cols 7 --mines 6 --count 3 --seed 8 --start 1,2"
    text = minesweep("layouts", "generate", *options.split()).stdout
    assert text.startswith(f"# minesweep layouts generate {options}\n")
    path = minesweep.write(
        "a.yaml", "rows: 5\ncols: 7\nlayouts:\n- generate: {count: 3, mines: 6, seed: 8}\n  start: [1, 2]"
    )
    [suite] = find_suites(str(path))
    assert yaml.safe_load(text)["layouts"] == [
        {"name": name, "start": [1, 2], "grid": "\n".join(layout.grid()) + "\n"} for name, layout in suite.layouts()
    ]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("generate --mines 81", "at most 80 mines"),
        ("generate --start 9,0", "off the 9×9 board"),
        ("generate --start middle", "--start 4,4"),
        ("show beginner --layout pocket", 'from "1" to "1000"'),
        ("show ragged.yaml", 'ragged.yaml:3: layout "ragged": row 2 has 1 cell'),
    ],
)
def test_bad_input_is_status_2(minesweep, arguments, cause):
    minesweep.write("ragged.yaml", "grid: |\n  ..\n  .\n")
    done = minesweep("layouts", *arguments.split(), status=2)
    assert cause in done.stderr
    assert done.stdout == ""


def test_every_help_has_an_example():
    from minesweep_cli.cli.layouts import layouts

    for command in (layouts, *layouts.commands.values()):
        assert re.search(r"Example:\s+minesweep layouts ", command.help)


def test_generate_draws_a_seed_and_writes_it_in_its_first_line(minesweep):
    first, second = (minesweep("layouts", "generate", "--count", 2).stdout for _ in range(2))
    assert yaml.safe_load(first) != yaml.safe_load(second)
    assert minesweep(*first.splitlines()[0].split()[2:]).stdout == first
