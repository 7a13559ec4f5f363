"""These tests cover the puzzle TileSwap: its solutions, its hints, its starting boards and its commands."""

import json
from functools import reduce
from itertools import permutations
from random import Random

import pytest
from helpers import DATA
from hypothesis import given, settings
from hypothesis import strategies as st

from minesweep_cli.tileswap import hints, starts
from minesweep_cli.tileswap.filling import fill
from minesweep_cli.tileswap.puzzle import PuzzleError, legal_swaps, repeats, size_of, swapped
from minesweep_cli.tileswap.solver import solve
from minesweep_cli.tileswap.starts import read_board

DISTANCES = list(map(json.loads, (DATA / "tileswap_distances.jsonl").read_text().splitlines()))
SIZES = pytest.mark.parametrize("size", range(2, 10))
ONE_AWAY = "2 1 3\n2 3 1\n3 1 2"


def wins(board, swaps):
    """Tell whether the swaps are all legal, and solve the board."""
    return set(swaps) <= set(legal_swaps(size_of(board))) and not repeats(reduce(swapped, swaps, board))


def follow_hints(board):
    """Follow the hints to a win, check that no board comes twice, and return the number of swaps."""
    seen = [board]
    while swap := hints.planned_hint(seen[-1]):
        assert swap in legal_swaps(size_of(board)) and swapped(seen[-1], swap) not in seen
        seen.append(swapped(seen[-1], swap))
    assert not repeats(seen[-1])
    return len(seen) - 1


@pytest.mark.parametrize("case", DISTANCES)
def test_solutions_and_hints_are_the_shortest_on_reference_boards(case):
    board = tuple(colour for row in case["board"] for colour in row)
    swaps, shortest = solve(board)
    assert wins(board, swaps) and shortest
    assert len(swaps) == follow_hints(board) == case["shortest"]


def test_every_3x3_board_against_a_breadth_first_search():
    distances = {board: 0 for board in set(permutations((1, 2, 3) * 3)) if not repeats(board)}
    queue = list(distances)
    for board in queue:
        for following in {swapped(board, swap) for swap in legal_swaps(3)} - distances.keys():
            distances[following] = distances[board] + 1
            queue.append(following)
    assert len(distances) == 1680
    assert all(len(solve(board).swaps) == distance for board, distance in distances.items())


@SIZES
@settings(max_examples=4)
@given(st.integers(0, 10**6), st.integers(0, 40))
def test_every_start_is_unsolved_and_hints_lead_from_it_to_a_win(size, seed, swaps):
    board = starts.shuffled_board(size, swaps, Random(seed)) if swaps else starts.random_board(size, Random(seed))
    assert sorted(board) == sorted([*range(1, size + 1)] * size)
    assert follow_hints(board) > 0


@given(st.integers(2, 9), st.integers(0, 10**6))
def test_filling_wins_and_keeps_to_its_plan(size, seed):
    board = starts.random_board(size, Random(seed))
    swaps = fill(board)
    assert wins(board, swaps) and fill(swapped(board, swaps[0])) == swaps[1:]


def test_a_large_board_is_called_shortest_only_when_proven():
    near, far = starts.shuffled_board(9, 5, Random(1)), starts.random_board(9, Random(1))
    swaps, shortest = solve(near)
    assert wins(near, swaps) and shortest and len(swaps) <= 5
    swaps, shortest = solve(far)
    assert wins(far, swaps) and not shortest and len(swaps) < 0.7 * len(fill(far))


def test_what_a_seed_stands_for_never_changes():
    assert starts.shuffled_board(3, 9, Random(7)) == (2, 3, 1, 3, 2, 2, 3, 1, 1)
    assert starts.random_board(3, Random(7)) == (3, 1, 1, 2, 1, 3, 2, 2, 3)


@pytest.mark.parametrize(
    "text", ["1 2\n1 2", "12\n\n12\n", "# mine\n1,2,\n1;2 # end", "[[1, 2], [1, 2]]", "|1|2|\n|-|-|\n|1|2|"]
)
def test_boards_as_people_type_them(text):
    assert read_board(text, "b") == (1, 2, 1, 2)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("1 1\n1 2", "3 of colour 1, 1 of colour 2"),
        ("1 2\n1", "b:2: this row has 1"),
        ("1 2\n0 1", "b:2: there is no colour 0"),
        ("1 2\nred 1", "b:2: 'red' is not a colour"),
        ("", "this has 0"),
    ],
)
def test_wrong_boards(text, message):
    with pytest.raises(PuzzleError, match=message):
        read_board(text, "b")


def test_a_game_over_pipes(minesweep):
    minesweep.write("b.txt", ONE_AWAY)
    typed = "undo\n1 1 2 2\n0 1 1 1\n[bold]\n3 1 3 2\nrestart\n3 2 3 3\nUNDO\nhint\n(1,1) (1,2)\nnever read\n"
    screens = minesweep("tileswap", "play", "--board", "b.txt", input=typed).stdout.split("TileSwap")[1:]
    assert [int(screen.split()[1]) for screen in screens] == [0, 0, 0, 0, 0, 1, 0, 1, 0, 0, 1]
    assert "1   2*  1*  3" in screens[0]
    for index, words in {1: "nothing to undo", 2: "not adjacent", 3: "off the board", 4: "not a move"}.items():
        assert words in screens[index]
    assert "Swap 1 1 1 2: repeats 2 -> 0" in screens[9]
    assert "Solved in 1 move. Congratulations! The shortest possible is 1." in screens[10]


def test_the_end_of_input_ends_the_game(minesweep):
    out = minesweep("tileswap", "play", "--seed", 1).stdout
    assert "    1   2   3   4\n" in out and out.endswith("Goodbye.\n") and "\x1b" not in out


def test_hint_and_solve_commands(minesweep):
    (minesweep.folder / "b.txt").write_text(ONE_AWAY, encoding="utf-16", newline="\r\n")
    assert minesweep.json("tileswap", "solve", "b.txt") == {"swaps": [[1, 1, 1, 2]], "shortest": True}
    assert "1 1 1 2" in minesweep("tileswap", "hint", "b.txt", "--greedy").stdout
    boards = (starts.random_board(4, Random(seed)) for seed in range(10**4))
    stuck = next(board for board in boards if not hints.greedy_hint(board))
    minesweep.write("stuck.txt", "\n".join(str(stuck[at : at + 4]) for at in range(0, 16, 4)))
    assert "No swap lowers" in minesweep("tileswap", "hint", "stuck.txt", "--greedy").stdout
    assert "on the way to a win" in minesweep("tileswap", "hint", "stuck.txt").stdout
    minesweep.write("odd.txt", "1 1\n1 2")
    assert "3 of colour 1" in minesweep("tileswap", "play", "--board", "odd.txt", status=2).stderr
