"""These tests cover `minesweep analyze`, and the files of positions that it reads."""

import os
import re

import pytest
from helpers import ROOT

from minesweep_cli.cli.analyze import analyze
from minesweep_cli.errors import InputError
from minesweep_cli.layouts.positions import read_position
from minesweep_cli.parsing.decoding import decode
from minesweep_cli.solver.budget import DEFAULT_BUDGET


def table(minesweep, position, mines):
    """Return what `analyze` prints for a position, in a terminal of 80 columns."""
    return minesweep("analyze", "-", "--mines", mines, input=position, env=os.environ | {"COLUMNS": "80"}).stdout


def test_json_gives_the_odds_and_trusts_no_flag(minesweep):
    minesweep.write("p.txt", "?F?\n121\n")
    assert minesweep.json("analyze", "p.txt", "--mines", 2) == {
        "format": 1,
        "probabilities": [[1.0, 0.0, 1.0], [None] * 3],
        "safe": [[0, 1]],
        "mines": [[0, 0], [0, 2]],
        "best_guess": [0, 1],
    }


def test_the_map_reads_without_colour(minesweep):
    certain = table(minesweep, "?F?\n121\n", 2)
    assert "0    *   S   *\n1    1   2   1\n" in certain
    assert "1 safe cell, as [y, x]: [0, 1]\n" in certain
    assert "Flags on safe cells: [0, 1]\n" in certain
    toss = table(minesweep, "??\n11\n", 1)
    assert sorted(toss.splitlines()[3].split()) == ["0", "50%", "G"]
    assert "with a 50.0% chance of a mine" in toss


def test_a_won_position_has_no_guess(minesweep):
    assert minesweep.json("analyze", "-", "--mines", 1, input="1?")["best_guess"] is None
    assert "the game is won" in table(minesweep, "00", 0)


@pytest.mark.parametrize(("rows", "cols", "whole"), [(16, 30, True), (200, 200, False)])
def test_wide_boards_fit_80_columns(minesweep, rows, cols, whole):
    all_hidden = ("?" * cols + "\n") * rows
    text = table(minesweep, "1" + all_hidden[1:], 99)
    assert max(map(len, text.splitlines())) <= 80
    assert ("part of a" not in text) == whole
    assert re.search(r"(?m)^ *\d+ .* G", text)


@pytest.mark.parametrize(
    "data",
    [
        b"?F?\r\n121",
        "?F?\n121\n".encode("utf-16"),
        b"# move 12\n#\n\n  ? f ?  # sure?\n\n  1 2 1\n\n",
        b'"?";"F";"?";\n1;2;1;\n',
        b"?\tF\t?\n1\t2\t1\n",
        b"```text\n|?|F|?|\n|1|2|1|\n```\n",
        "\uff1f\uff26\uff1f\n\uff11\uff12\uff11".encode(),
    ],
)
def test_however_it_was_saved_or_typed(data):
    assert read_position(decode(data, "p"), "p").cells() == ["?F?", "121"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("??1.\n??1.", 'p:1:4: "." is not a cell'),
        ("? ? 9", 'p:1:5: "9" is not a cell'),
        ("###\n121", 'p:1:1: "#" is not a cell'),
        ("1##\n1##", 'p:1:2: "#" is not a cell'),
        *((f"1?\n#{sign}", 'p:2:1: "#" is not a cell') for sign in "!Hhx-\uff11"),
        ("1\n#", 'p:2:1: "#" is not a cell'),
        ("?1 1?\n?1 1?", "p:1:3: only some cells"),
        ("1,,1\n?,,?", "p:1:3: a cell is empty"),
        ("???\n\n12\n???", "p:3: this row has 2 cells, and line 1 has 3"),
        ("# nothing\n", "p:1: there is no position"),
        pytest.param("?" * 1001, "p:1: this row has more cells than the limit", id="wide"),
        pytest.param("?\n" * 1001, "p:1001: the position has more rows than the limit", id="tall"),
    ],
)
def test_what_is_ambiguous_is_refused(text, message):
    with pytest.raises(InputError, match=re.escape(message)):
        read_position(text, "p")


@pytest.mark.parametrize(
    ("position", "options", "message"),
    [
        ("# title\n\n? ? ?\n? ? 4", "--mines 4", "stdin:4:5: the position is impossible: the clue 4 at [1, 2]"),
        ("???\n121", "--mines 1", "impossible with --mines 1"),
        ("???\n121", "--mines 9", "it has 3 hidden cells"),
        ("???\n121", "--mines 2 --budget 1", "--budget 10"),
    ],
)
def test_what_cannot_be_solved_is_status_2(minesweep, position, options, message):
    done = minesweep("analyze", "-", *options.split(), input=position, status=2)
    assert message in done.stderr
    assert done.stdout == ""


def test_the_help_has_an_example_and_the_true_budget(minesweep):
    assert re.search(r"Example:\s+minesweep analyze ", analyze.help)
    assert f"{DEFAULT_BUDGET}]" in minesweep("analyze", "--help").stdout


def test_the_manuals_controller_wins(minesweep):
    manual = (ROOT / "docs/solver.md").read_text(encoding="utf-8")
    minesweep.bot("careful", re.search(r"```python\n(# careful/.*?)```", manual, re.DOTALL)[1])
    [row] = minesweep.json("run", "--controller", "careful", "--layouts", "patterns")["controllers"]
    assert row["win_rate"] == 1


def test_a_row_of_a_legends_signs_is_no_comment():
    with pytest.raises(InputError, match='"#" is not a cell'):
        read_position("1b\n#b", "p", {"B": "F"})
