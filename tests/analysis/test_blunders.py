"""Tests how blunders are found, proven, counted by `--max-blunders` and turned into layouts."""

import csv
import io
import itertools
import random
import re
import shutil

import pytest
import yaml
from helpers import DATA, by_name, outcomes, sql
from hypothesis import given, settings
from hypothesis import strategies as st

from minesweep_cli.analysis.blunders import Streaks
from minesweep_cli.analysis.proofs import Prover
from minesweep_cli.game.layout import Layout, neighbours
from minesweep_cli.game.packing import opening, unpack
from minesweep_cli.game.rules import Game
from minesweep_cli.solver import Solver
from minesweep_cli.solver.deduction import Reasoning

ONE_TWO_ONE = "start: [2, 1]\ngrid: ['*.*', '...', '...']\n"
BEGINNER = ("--layouts", "beginner", "--games", 60)


def scripted(minesweep, *moves, name="bot"):
    """Write a controller that plays the given moves in order."""
    minesweep.bot(name, f"moves = iter({list(moves)})\ndef reveal(mines):\n    return next(moves)\n")


def test_blunders_become_layouts_that_fail_their_bot_and_pass_a_better_one(minesweep):
    minesweep("run", "single_point", *BEGINNER, "--repeat", 2, "--out", "r.db")
    report = minesweep.json("explain", "r.db")
    [totals], blunders = report["controllers"], report["blunders"]
    assert totals["blunders"] == len(blunders) == totals["survived_blunders"] + totals["causes"]["blunder"]
    assert totals["survived_blunders"] > 0 and sum(totals["missed_reasoning"].values()) == len(blunders)
    assert next(iter(totals["missed_reasoning"])) == "several_cells" and "1-2" in totals["missed_patterns"]

    minesweep.write("blunders.yaml", minesweep("explain", "r.db", "--format", "layouts").stdout)
    names = [each["name"] for each in yaml.safe_load((minesweep.folder / "blunders.yaml").read_text())["layouts"]]
    by_game = {}
    for blunder in blunders:
        repeat = "-repeat-2" if blunder["repeat"] == 2 else ""
        by_game[f"{blunder['layout']}{repeat}-move-{blunder['move']}"] = blunder
    undecided = [by_game[name]["undecided"] for name in names]
    assert undecided == sorted(undecided) and 0 < len(names) < len(blunders)

    failed = minesweep(
        "run", "single_point", "--layouts", "blunders.yaml", "--max-blunders", 0, "--out", "b.db", status=1
    )
    assert "past --max-blunders 0" in failed.stderr
    first = by_game[names[0]]
    then = ("--layout", first["layout"], "--repeat", first["repeat"], "--move", first["move"], "--format", "position")
    now = minesweep("replay", "b.db", "--layout", names[0], "--move", 1, "--format", "position").stdout
    assert now == minesweep("replay", "r.db", *then).stdout.replace("F", "H")
    assert first["proven_cell"] in minesweep.json("analyze", "-", input=now)["safe"]
    passed = minesweep.json("tournament", "exact", "champion", "--layouts", "blunders.yaml", "--max-blunders", 0)
    assert [(row["blunders"], row["unjudged"]) for row in passed["controllers"]] == [(0, 0), (0, 0)]


@pytest.mark.parametrize(
    ("moves", "blunders", "survived"),
    [
        ([(0, 0, 1)], 0, 0),
        ([(0, 0, 0)], 1, 0),
        ([(1, 0, 0), (1, 0, 2)], 0, 0),
        ([(1, 0, 1), (1, 0, 0)], 1, 1),
    ],
    ids=["the safe cell", "a proven mine", "flags on mines", "a flag on the safe cell"],
)
def test_what_counts_as_a_blunder(minesweep, moves, blunders, survived):
    scripted(minesweep, *moves)
    minesweep("run", "bot", "--layouts", minesweep.write("s.yaml", ONE_TWO_ONE), "--out", "r.db")
    [totals] = minesweep.json("explain", "r.db")["controllers"]
    assert (totals["blunders"], totals["survived_blunders"]) == (blunders, survived)
    minesweep("report", "r.db", "--max-blunders", 0, status=int(blunders > 0))
    minesweep("report", "r.db", "--max-blunders", 1)


def test_a_survived_guess_is_a_blunder_in_a_won_game(minesweep):
    minesweep.write("s.yaml", "opened: [[0, 0], [0, 2]]\ngrid: ['.*....*.']")
    scripted(minesweep, (0, 0, 7), (0, 0, 3))
    report = minesweep.json("run", "bot", "--layouts", "s.yaml", "--out", "r.db", "--per-game")
    assert outcomes(report) == ["won"]
    [blunder] = minesweep.json("explain", "r.db")["blunders"]
    assert [blunder[key] for key in ("move", "fatal", "risk", "proven_cell")] == [1, False, 0.25, [0, 3]]


def test_a_flagged_cell_is_no_longer_on_offer(minesweep):
    minesweep.write("s.yaml", "opened: [[0, 0], [0, 2]]\ngrid: ['.*....*.']")
    scripted(minesweep, (1, 0, 3), (0, 0, 6))
    minesweep("run", "bot", "--layouts", "s.yaml", "--out", "r.db")
    report = minesweep.json("explain", "r.db")
    assert [(each["move"], each["use_flag"], each["clues"]) for each in report["blunders"]] == [
        (1, True, [[0, 0], [0, 2]])
    ]
    assert report["losses"][0]["cause"] == "forced_guess"


@pytest.mark.parametrize(
    "source", ["def reveal(mines):\n    raise ValueError", "def reveal(mines):\n    return 0, 2, 2", "1 /"]
)
def test_a_bot_that_makes_no_move_does_not_pass_for_it(minesweep, source):
    minesweep.bot("bot", source)
    minesweep.write("s.yaml", ONE_TWO_ONE)
    done = minesweep(
        "tournament", "bot", "exact", "--layouts", "s.yaml", "--max-blunders", 0, "--format", "junit", status=1
    )
    assert "--max-blunders 0 fails" in done.stderr and "exact" not in done.stderr.splitlines()[-1]
    assert 'type="max_blunders"' in done.stdout or "not_loaded" in done.stdout


def test_the_gate_needs_finished_results_and_works_with_hidden_boards(minesweep):
    minesweep("run", "exact", *BEGINNER, "--out", "r.db")
    minesweep("run", "champion", "--games", 70, "--out", "r.db", "--update")
    assert "unfinished" in minesweep("report", "r.db", "--max-blunders", 0, status=1).stderr
    shown = minesweep("report", "r.db", "--max-blunders", 0, "--allow-incomplete", "--hide-boards", "--format", "csv")
    assert [row["blunders"] for row in csv.DictReader(io.StringIO(shown.stdout))] == ["0", "0"]
    assert "no blunders" in minesweep("explain", "r.db", "--format", "layouts").stderr


def test_the_table_draws_the_clues_and_names_the_pattern(minesweep):
    minesweep.write("s.yaml", "start: [2, 0]\ngrid: ['*..*', '....', '....']")
    scripted(minesweep, (0, 0, 0))
    minesweep("run", "bot", "--layouts", "s.yaml", "--out", "r.db")
    shown = " ".join(minesweep("explain", "r.db").stdout.split())
    assert "(0, 1) is safe by the clues at (1, 2), (1, 3): a 1-1 pattern" in shown
    assert "X S ? ? 1 1 1 [1][1]" in shown and "Patterns that it missed most: 1-1 (1)" in shown


def test_replay_gives_moves_with_their_risks_from_any_move(minesweep):
    minesweep.write("s.yaml", "opened: [[0, 0], [0, 2]]\ngrid: ['.*....*.']")
    scripted(minesweep, (1, 0, 1), (0, 0, 6))
    minesweep("run", "bot", "--layouts", "s.yaml", "--out", "r.db")
    whole, rest = minesweep.json("replay", "r.db"), minesweep.json("replay", "r.db", "--move", 2)
    assert [(move["risk"], move["blunder"]) for move in whole["moves"]] == [(1, False), (0.25, True)]
    assert (whole["position"], rest["position"], rest["moves"]) == (["1?1?????"], ["1F1?????"], whole["moves"][1:])
    assert minesweep("replay", "r.db", "--format", "position").stdout == "8x1x2\n1F1HHHHH\n"
    shown = minesweep("replay", "r.db", "--move", 2).stdout
    assert "opened (0, 0) (0, 2)" in shown and "Before move 2" in shown and "flag (0, 1)" not in shown
    assert "has 2 moves" in minesweep("replay", "r.db", "--move", 4, status=2).stderr


def test_cleared_is_the_share_of_the_hidden_safe_cells_that_were_opened(minesweep):
    minesweep.write("s.yaml", "opened: [[0, 0], [0, 2]]\ngrid: ['.*....*.']")
    scripted(minesweep, (0, 0, 7), (0, 0, 6), name="dies")
    scripted(minesweep, (1, 0, 1), (1, 0, 6), name="flags")
    live = minesweep.json("tournament", "dies", "flags", "--layouts", "s.yaml", "--per-game", "--out", "r.db")
    for report in (live, minesweep.json("report", "r.db", "--per-game", "--hide-boards")):
        assert [game["cleared"] for game in report["games"]] == pytest.approx([1 / 4, 1])
        assert by_name(report)["dies"]["mean_cleared"] == pytest.approx(1 / 4)


def test_version_1_games_gain_cleared(minesweep):
    shutil.copy(DATA / "results-v1.db", minesweep.folder)
    games = minesweep.json("report", "results-v1.db", "--per-game")["games"]
    assert all((game["cleared"] == 1) == (game["outcome"] == "won") for game in games)
    lost = next(game for game in games if 0 < game["cleared"] < 1)
    chosen = ("--controller", lost["controller"], "--layout", lost["layout"], "--repeat", lost["repeat"])
    first, last = (
        minesweep.json("replay", "results-v1.db", *chosen, "--move", move) for move in (1, lost["moves"] + 1)
    )
    given, opened = (sum(map(str.isdigit, "".join(each["position"]))) for each in (first, last))
    safe = last["rows"] * last["cols"] - last["mine_count"]
    assert lost["cleared"] == pytest.approx((opened - given) / (safe - given))


def follows(view, mine_count, clues, cell, with_total):
    """Try every arrangement of mines that fits the clues, and return the set of answers to "is the cell a mine?"."""
    rows, cols, shown = len(view), len(view[0]), "".join(view)
    hidden = [at for at, sign in enumerate(shown) if sign == "?"]
    sizes = [mine_count] if with_total else range(len(hidden) + 1)
    arrangements = (set(mines) for size in sizes for mines in itertools.combinations(hidden, size))
    return {
        cell in mines
        for mines in arrangements
        if all(len(mines.intersection(neighbours(rows, cols, clue))) == int(shown[clue]) for clue in clues)
    }


@settings(max_examples=150)
@given(st.integers())
def test_a_proof_holds_and_has_no_clue_to_spare(seed):
    chance = random.Random(seed)
    game = Game(Layout(4, 4, tuple(chance.sample(range(16), chance.randint(2, 5)))))
    game.play(opening(cell) for cell in chance.sample(sorted({*range(16)} - {*game.mines}), 6))
    view, total = game.view(), len(game.mines)
    proof = Prover(view, total).of_a_safe_cell(near=0)
    assert bool(proof) == bool(Solver.from_rows(view, total).safe_cells())
    if proof:
        with_total = proof.reasoning is Reasoning.MINE_TOTAL
        assert follows(view, total, proof.clues, proof.cell, with_total) == {False}
        if proof.reasoning is not Reasoning.ONE_CELL:
            for spare in proof.clues:
                assert True in follows(view, total, {*proof.clues} - {spare}, proof.cell, with_total)


@pytest.mark.parametrize(("flag", "blunders"), [(7, 1), (6, 0)])
def test_a_guessed_flag_beside_a_safe_cell_is_a_blunder_if_it_is_wrong(minesweep, flag, blunders):
    minesweep.write("s.yaml", "opened: [[0, 0], [0, 2]]\ngrid: ['.*....*.']")
    scripted(minesweep, (1, 0, flag), (1, 0, 1))
    report = minesweep.json("run", "bot", "--layouts", "s.yaml", "--max-blunders", 0, status=blunders)
    assert report["controllers"][0]["blunders"] == blunders


def test_giving_up_before_a_protected_first_click_does_not_pass(minesweep):
    silent = (
        "class MinesweeperAI:\n  def __init__(self, **_): pass\n  make_safe_move = make_random_move = lambda _: None"
    )
    minesweep.write("bot/minesweeper.py", silent)
    assert "cannot be judged" in minesweep("run", "bot", *BEGINNER, "--max-blunders", 0, status=1).stderr


def test_the_replay_command_finds_a_layout_that_is_named_like_a_number(minesweep):
    minesweep.write("s.yaml", "start: [2, 1]\nlayouts: [{name: '#2', grid: ['*.*', '...', '...']}, {mines: []}]")
    scripted(minesweep, (0, 0, 0))
    minesweep("run", "bot", "--layouts", "s.yaml", "--out", "r.db")
    assert re.findall("--layout (.*)", minesweep("explain", "r.db").stdout)[:2] == ["'#1' --move 1", "'#1'"]


@pytest.mark.parametrize(("first_click", "are_blunders"), [("safe", True), ("opening", True), ("any", False)])
def test_a_wrong_flag_before_a_safe_first_click_is_a_blunder(minesweep, first_click, are_blunders):
    minesweep.bot("bot", "def reveal(mines):\n    return [(True, *divmod(cell, 9)) for cell in range(10)]")
    minesweep.write("s.yaml", f"first_click: {first_click}\ngenerate: {{count: 5}}")
    command = ("run", "bot", "--layouts", "s.yaml", "--out", "r.db", "--max-blunders", 0)
    [row] = minesweep.json(*command, status=int(are_blunders))["controllers"]
    mines = [cell for (packed,) in sql(minesweep.folder / "r.db", "SELECT mines FROM games") for cell in unpack(packed)]
    wrong_flags = 50 - sum(cell < 10 for cell in mines)
    assert row["blunders"] == (wrong_flags if are_blunders else 0)
    assert ("The first click was safe" in minesweep("explain", "r.db").stdout) == are_blunders
    assert yaml.safe_load(minesweep("explain", "r.db", "--format", "layouts").stdout)["layouts"] == []
    assert ("Blunder: move" in minesweep("report", "r.db", "--format", "html").stdout) == are_blunders


def test_cleared_gives_no_credit_for_what_the_referee_opened(minesweep):
    scripted(minesweep, (False, 0, 4), (False, 0, 3))
    minesweep.bot("exits", "def reveal(mines):\n    raise SystemExit")
    minesweep.write("s.yaml", "start: [0, 0]\ngrid: ['...*.*...']")
    report = minesweep.json("tournament", "bot", "exits", "--layouts", "s.yaml")
    assert {name: row["mean_cleared"] for name, row in by_name(report).items()} == {"bot": 1 / 4, "exits": 0}


def played_beside_a_1_1(minesweep, *moves):
    """Play these moves where a 1-1 pattern proves (2, 1) and (2, 2) safe, and return what `explain` finds."""
    minesweep.write("s.yaml", "layouts: [{name: a, start: [4, 0], grid: ['.*.*', '*...', '*..*', '....', '....']}]")
    scripted(minesweep, *[(0, y, x) for y, x in moves])
    minesweep("run", "bot", "--layouts", "s.yaml", "--out", "r.db")
    suite = yaml.safe_load(minesweep("explain", "r.db", "--format", "layouts").stdout)
    return minesweep.json("explain", "r.db"), sorted(each["name"] for each in suite["layouts"])


@pytest.mark.parametrize(
    ("moves", "blunders"),
    [([(0, 0), (0, 2), (0, 1)], [1, 2, 3]), ([(0, 0), (2, 2), (0, 1)], [1, 3])],
    ids=["in a row", "with a safe move between"],
)
def test_a_streak_of_blunders_counts_once_in_the_patterns_and_the_layouts(minesweep, moves, blunders):
    report, layouts = played_beside_a_1_1(minesweep, *moves)
    assert [blunder["move"] for blunder in report["blunders"]] == blunders
    assert report["controllers"][0]["missed_patterns"] == {"1-1": 1}
    assert layouts == ["a-move-1"]
    assert [blunder["begins_a_streak"] for blunder in report["blunders"]] == [move == 1 for move in blunders]


def test_a_streak_of_blunders_ends_once_the_overlooked_cells_are_open(minesweep):
    report, layouts = played_beside_a_1_1(minesweep, (0, 2), (2, 1), (2, 2), (1, 0))
    assert [(blunder["move"], blunder["begins_a_streak"]) for blunder in report["blunders"]] == [(1, True), (4, True)]
    assert layouts == ["a-move-1", "a-move-4"]


def test_blunders_in_a_row_are_one_streak_although_a_flood_opened_what_was_overlooked():
    streaks = Streaks()
    blunders = [(3, {10}), (4, {20}), (6, {30})]
    assert [streaks.begins_a_streak(move, safe_cells) for move, safe_cells in blunders] == [True, False, True]


def test_the_replay_command_finds_a_survived_blunder_although_another_repeat_was_lost(minesweep):
    minesweep.write("s.yaml", "start: [0, 1]\ngrid: ['..*..']")
    moves = "[(False, 0, 0), (False, 0, 3), (False, 0, 4)] if random.random() < 0.5 else 1 / 0"
    minesweep.bot("bot", f"import random\ndef reveal(mines):\n    return {moves}")
    games = outcomes(minesweep.json("run", "bot", "--layouts", "s.yaml", "--repeat", 8, "--out", "r.db", "--per-game"))
    assert games[0] == "won" and "crash" in games
    command = next(line for line in minesweep("explain", "r.db").stdout.splitlines() if "--move" in line)
    assert minesweep.json(*command.split()[1:])["outcome"] == "won"
