"""Tests that positions and boards are read in the forms in which other programs save them."""

import re
from pathlib import Path
from unittest.mock import patch

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from minesweep_cli.errors import InputError
from minesweep_cli.game.layout import Layout
from minesweep_cli.game.rules import Game
from minesweep_cli.layouts.positions import read_legend, read_position
from minesweep_cli.layouts.reading import read_data, read_file, read_text
from minesweep_cli.parsing import yaml_tree
from minesweep_cli.solver import Solver

OURS = "001??\n012??\n01F??\n012??\n"
MINE = "5x4x4\n001HH\n012HH\n01FHH\n012HH\n"
ANOTHER = "001?.\n012?.\n01!?.\n012?.\n"
THIRD = "..1xx\n.12xx\n.1*xx\n.12xx\n"
KATA = "2 3\n*..\n..*\n3 2\n..\n.*\n..\n0 0\n"


def test_analyze_reads_all_four(minesweep):
    ours = minesweep.json("analyze", "-", "--mines", 4, input=OURS)
    assert minesweep.json("analyze", "-", input=MINE) == ours
    assert minesweep.json("analyze", "-", "--mines", 4, input=ANOTHER) == ours
    assert '--legend "x=hidden,.=0,*=flag"' in minesweep("analyze", "-", "--mines", 4, input=THIRD, status=2).stderr
    assert minesweep.json("analyze", "-", "--mines", 4, "--legend", "x=hidden,.=0,*=flag", input=THIRD) == ours
    assert "--mines" in minesweep("analyze", "-", input=OURS, status=2).stderr


@pytest.mark.parametrize(
    ("text", "legend", "cells"),
    [
        ("1.\n..", ".=hidden", ["1?", "??"]),
        ("1#_\n###", "#=hidden,_=0", ["1?0", "???"]),
        ("1x2x1\nxxxxx", "X = Hidden", ["1?2?1", "?????"]),
        ("2x2x1\n1M\nh?", "o=0", ["1?", "??"]),
    ],
)
def test_a_legend_settles_signs(text, legend, cells):
    assert read_position(text, "p", read_legend(legend)).cells() == cells


@pytest.mark.parametrize("text", ["..1?\n..1?", "01x\n01x", "01*\n01?"])
def test_a_sign_that_reads_two_ways_is_refused(text):
    with pytest.raises(InputError, match=r"p:1:\d: .* two ways.*--legend"):
        read_position(text, "p")


@pytest.mark.parametrize(
    ("text", "mines", "cells"),
    [
        (".1.\n...", None, ["?1?", "???"]),
        ("-1-\n_._", None, ["?1?", "???"]),
        ("01_\n01_", None, ["01?", "01?"]),
        ("..1?\n..1?", 3, ["??1?", "??1?"]),  # With dots for zeros, two cells could not hold three mines.
    ],
)
def test_the_only_possible_reading_is_taken(text, mines, cells):
    assert read_position(text, "p", mine_count=mines).cells() == cells


def test_analyze_says_which_reading_it_took(minesweep):
    done = minesweep("analyze", "-", "--mines", 1, input=".1.\n...\n")
    assert done.stdout == minesweep("analyze", "-", "--mines", 1, input="?1?\n???\n").stdout
    assert done.stderr == 'Taking "." for a hidden cell, as it cannot be a 0 in this position with --mines 1.\n'


@given(st.randoms(use_true_random=False), st.sampled_from([".x", "x.", "_#", "-_", ".*", "0.", "0#", ".?"]))
def test_a_suggested_legend_is_possible_and_a_reading_that_is_taken_is_the_true_one(chance, signs):
    start, *mines = chance.sample(range(20), 4)
    view = Game(Layout(4, 5, tuple(mines), start)).view()
    text = "\n".join(view).translate(str.maketrans("0?", signs))
    try:
        assert read_position(text, "p", mine_count=3).cells() == view
    except InputError as error:
        legend = read_legend(re.search('--legend "(.*?)"', str(error))[1])
        assert Solver.from_rows(read_position(text, "p", legend, 3).cells(), 3).probabilities()


def test_no_legend_is_suggested_for_a_position_that_fits_none(minesweep):
    told = minesweep("analyze", "-", "--mines", 4, input="4.\n..\n", status=2).stderr
    assert "stdin:1:1: the position is impossible: the clue 4" in told and "legend" not in told


def test_a_mine_file_may_have_small_letters_and_text_below_its_rows(minesweep):
    saved = "5x4x4\n001hh\n012Mh\n01FhM\n012hM\n"
    with_text = saved + "Game created by some solver, version 1.4\n"
    assert read_position(with_text, "p").cells() == OURS.split()
    [entry] = read_data(with_text.encode(), Path("saved.mine")).suite.entries
    assert entry.source == Layout(4, 5, (8, 12, 14, 19))
    for extra in ("hhhhh", "hhZhh"):
        with pytest.raises(InputError, match="p:6"):
            read_position(saved + extra, "p")
    with pytest.raises(InputError, match="cut short"):
        read_position(with_text.replace("012hM\n", ""), "p")


@pytest.mark.parametrize("legend", ["", "x", "x=mine", "xy=0", "x=0,X=1", "x=9"])
def test_a_wrong_legend_is_refused(legend):
    with pytest.raises(InputError, match="--legend"):
        read_legend(legend)


def test_a_mine_position_must_agree_with_its_header():
    with pytest.raises(InputError, match="cut short"):
        read_position(MINE[:-6], "p")


def test_a_kata_file_is_a_suite(minesweep):
    suite = read_data(KATA.encode(), Path("k.txt")).suite
    assert [(name, layout.grid()) for name, layout in suite.layouts()] == [
        ("k-1", ["*..", "..*"]),
        ("k-2", ["..", ".*", ".."]),
    ]
    minesweep.write("boards/k.txt", KATA)
    for more in ((), ("--board-format", "kata")):
        assert minesweep.json("run", "exact", "--layouts", "boards", *more)["controllers"][0]["games"] == 2


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (KATA[:-4], "k:7: the file may be cut short"),
        (KATA.replace(".*\n..\n0", ".*\n0"), "k:6: the board is cut short"),
        (KATA.replace("..*\n", ""), "k:2: the board is cut short"),
        (KATA + "1 1\n.\n", 'k:9: the file goes on after "0 0"'),
        (KATA.replace("\n.*", "\n.x"), 'k:6: "x" is not a cell'),
    ],
)
def test_a_damaged_kata_file_loses_no_board_in_silence(text, message):
    with pytest.raises(InputError, match=message):
        read_data(text.encode(), Path("k"))


def test_board_format_settles_what_reads_two_ways(minesweep):
    minesweep.write("b.txt", "2 3\n0 0 1\n1 0 0\n")
    minesweep("layouts", "show", "b.txt", status=2)
    assert "0  . . *" in minesweep("layouts", "show", "b.txt", "--board-format", "grid").stdout
    shown = minesweep("run", "random_pick", "--layouts", "b.txt", "--board-format", "grid", "--repeat", 9).stdout
    assert "--board-format grid" in shown


@pytest.mark.parametrize("board_format", ["yaml", "mbf", "hex", "world", "mine", "grid", "kata"])
@pytest.mark.parametrize("text", ["", "# only a comment\n", "some notes\n", "3\n"])
def test_the_wrong_board_format_is_an_error(tmp_path, board_format, text):
    (tmp_path / "b").write_text(text)
    with pytest.raises(InputError, match=r"b:"):
        read_file(tmp_path / "b", board_format)


def read(text):
    try:
        return read_text(text, Path("s")).suite
    except InputError as error:
        return str(error)


@given(
    st.lists(st.lists(st.integers(0, 9), min_size=2, max_size=2), min_size=7, max_size=14, unique_by=tuple),
    st.sampled_from([None, True, False]),
    st.sampled_from([30, 200]),
    st.sampled_from(
        ["{}", "{}- [0, 3]\n", "# x: {0}{0}", "x-a: |\n  {0}{0}", "name: 'a: {}'\nmines: []", "{}opened: [[0, 0]"]
    ),
)
def test_long_lists_of_pairs_read_as_they_would_node_by_node(mines, flow, width, around):
    dumped = yaml.dump({"mines": mines}, default_flow_style=flow, width=width)
    text = around.format(dumped.strip("{}\n") + "\n" if flow else dumped)
    with patch.object(yaml_tree, "set_aside", lambda text: (text, {})):
        slowly = read(text)
    assert read(text) == slowly


@pytest.mark.parametrize("flow", [None, True, False])
def test_long_lists_of_pairs_are_kept_as_text(flow):
    text = yaml.dump({"mines": [[0, x] for x in range(9)]}, default_flow_style=flow, width=30)
    assert isinstance(yaml_tree.parse(text, "s").pairs["mines"].value, yaml_tree.NumberPairs)


def test_one_kata_board_of_two_spaced_columns_is_no_grid_of_counts():
    [(_, layout)] = read_data(b"2 2\n* .\n. .\n0 0\n", Path("k")).suite.layouts()
    assert layout.grid() == ["*.", ".."]
