"""Tests the moves at which a comparison says that two controllers part."""

import shlex

import pytest
from helpers import LOSER, WINNER, easy_suite

# The start opens the first two columns. (1, 2) and (2, 2) are then provably safe, and (0, 2) is a proven mine. The last
# column needs a guess.
BOARD = "{name: b, start: [0, 0], grid: ['..*..', '...*.', '.....', '..*.*']}"
# This controller answers with all its moves at once, and crashes if it is asked again.
SCRIPTED = """
def reveal(mines):
    assert sum(cell.is_revealed for row in mines for cell in row) == 8
    return {moves}
"""


def opens(*cells):
    return [(False, *cell) for cell in cells]


SAFE = opens((1, 2), (2, 2))
REST = opens((0, 4), (1, 4), (2, 4), (0, 3), (2, 3), (3, 3))


def parting(shell, old, new):
    """Return each side's move number and cell where two scripted controllers part."""
    shell.bot("old", SCRIPTED.format(moves=old))
    shell.bot("new", SCRIPTED.format(moves=new))
    shell.write("s.yaml", BOARD)
    [found] = shell.json("compare", "old", "new", "--layouts", "s.yaml")["partings"]
    return [(found[side]["move"], found[side]["cell"]) for side in ("baseline", "candidate")]


def on_screen(shell):
    return " ".join(shell("compare", "old", "new", "--layouts", "s.yaml").stdout.split())


def test_the_order_of_safe_clicks_and_right_flags_are_no_parting(minesweep):
    new = [(True, 0, 2), *reversed(SAFE), *REST]
    assert parting(minesweep, SAFE + opens((3, 4)), new) == [(3, [3, 4]), (4, [0, 4])]


def test_the_first_guess_that_differs_is_the_parting_even_if_it_was_survived(minesweep):
    old = [*reversed(SAFE), *opens((0, 4), (2, 4), (3, 4))]
    assert parting(minesweep, old, SAFE + opens((0, 4), (2, 3)) + REST) == [(4, [2, 4]), (4, [2, 3])]


def test_a_blunder_is_set_against_the_safe_click_that_the_other_made(minesweep):
    assert parting(minesweep, opens((2, 2), (0, 2)), SAFE + REST) == [(2, [0, 2]), (1, [1, 2])]
    moves = "old opens (0, 2), a mine, at move 2; new opens (1, 2) at move 1"
    assert f"Won only by new Layout b: {moves}" in on_screen(minesweep)


def test_a_wrong_flag_is_a_parting(minesweep):
    old = [(True, 0, 2), (True, 1, 2), (True, 3, 2), (True, 1, 3)]
    assert parting(minesweep, old, SAFE + REST) == [(2, [1, 2]), (1, [1, 2])]
    assert "old wrongly flags (1, 2)" in on_screen(minesweep)


def test_a_fault_is_a_parting(minesweep):
    assert parting(minesweep, SAFE[::-1], SAFE + REST) == [(3, None), (3, [0, 4])]
    assert "old loses (crash) at move 3" in on_screen(minesweep)


def test_different_first_clicks_part_although_both_are_safe(minesweep):
    minesweep.bot("centre", "def reveal(mines):\n    return False, 4, 4")
    result = minesweep.json("compare", "centre", "exact", "--games", 3, "--max-ignored", 1)
    assert {(each["baseline"]["move"], each["candidate"]["move"]) for each in result["partings"]} == {(1, 1)}


@pytest.fixture
def many(minesweep):
    minesweep.bot("old", WINNER)
    minesweep.bot("new", LOSER)
    return "compare", "old", "new", "--layouts", easy_suite(minesweep, 30)


def test_a_few_are_shown_with_a_command_that_begins_at_that_move(minesweep, many):
    lines = minesweep(*many, "--out", "my r.db", status=1).stdout.splitlines()
    commands = [line for line in lines if "minesweep replay" in line]
    assert len(commands) == 3 and lines[-1].startswith("and 27 more") and max(map(len, lines)) <= 80
    replayed = minesweep(*shlex.split(commands[1])[1:]).stdout
    assert replayed.startswith('new on layout "g2"\nBefore move 1')
    assert "--out FILE" in minesweep(*many, status=1).stdout


def test_with_repeats_and_copies_a_won_game_is_set_against_a_lost_one(minesweep):
    minesweep.bot("old", WINNER)
    minesweep.bot("new", "import random\ndef reveal(mines):\n    return False, 0, random.choice([0, 0, 0, 3])")
    minesweep.write("s.yaml", "layouts: [{grid: ['...*']}, {grid: ['...*']}]")
    command = ("compare", "old", "new", "--layouts", "s.yaml", "--repeat", 6, "--out", "r.db", "--update")
    [replay] = [line for line in minesweep(*command).stdout.splitlines() if "minesweep replay" in line]
    assert "--repeat" in replay and "mine after 1 move" in minesweep(*shlex.split(replay)[1:]).stdout


@pytest.mark.parametrize("format_name", ["table", "json", "markdown", "junit", "html"])
def test_hidden_boards_show_no_move_and_no_cell(minesweep, many, format_name):
    command = (*many, "--out", "r.db", "--update", "--format", format_name)
    secret = "[0, 3]" if format_name == "json" else "opens (0, 3)"
    assert secret in minesweep(*command, status=1).stdout
    hidden = minesweep(*command, "--hide-boards", status=1).stdout
    assert format_name in ("json", "html") or "g1, g2, g3 and 27 more" in hidden
    assert "g1" in hidden and not any(text in hidden for text in (secret, "at move", "minesweep replay", '"cell"'))


@pytest.mark.parametrize("format_name", ["table", "json", "markdown", "junit"])
def test_the_moves_on_secret_boards_are_shown_only_on_request(minesweep, format_name):
    command = ("compare", "random_pick", "exact", "--games", 20, "--seed", "random", "--format", format_name)
    sign_of_a_move = '"cell"' if format_name == "json" else "at move"
    shown = minesweep(*command).stdout
    assert sign_of_a_move not in shown and (format_name in ("json", "junit") or "--show-boards" in shown)
    assert sign_of_a_move in minesweep(*command, "--show-boards").stdout
