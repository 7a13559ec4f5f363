"""A bot is told the rule that really governs its first click."""

import pytest
from helpers import BEST_ISOLATION

from minesweep_cli import Grid
from minesweep_cli.analysis import reference
from minesweep_cli.game.layout import Layout

SUITE = """
    rows: 5
    cols: 5
    layouts:
      - {name: safe, generate: {count: 2, mines: 9}}
      - {name: opening, first_click: opening, generate: {count: 2, mines: 9}}
      - {name: start, start: [0, 0], generate: {count: 2, mines: 9}}
      - {name: any, first_click: any, generate: {count: 2, mines: 9}}
      - {name: opened, opened: [[0, 0]], mines: [[0, 1]]}
      - {name: written, mines: [[0, 1]]}
      - {name: no_guess, generate: {count: 2, mines: 6, no_guess: true}}
    """
RULES = {
    "safe": "safe",
    "opening": "opening",
    "start": None,
    "any": "any",
    "opened": None,
    "written": "any",
    "no_guess": None,
}
# Each bot crashes, with a message that says what it was told.
PYTHON_BOT = """
    class Controller:
        def reveal(self, mines):
            rule, mines.first_click = mines.first_click, "changed by the bot"
            raise ValueError(f"told {rule}.")
    """
LINE_BOT = """
    import sys
    for line in sys.stdin:
        word, *rest = line.split()
        if word in ("minesweep", "game"):
            heard = []
            print("ready", flush=True)
        elif word == "first_click":
            heard += rest
        elif word == "go":
            print("open told", *heard, end=".\\n", flush=True)
    """


def told(minesweep, *options):
    """Return what the bot was told on each entry of the suite."""
    report = minesweep.json("run", "bot", "--layouts", minesweep.write("s.yaml", SUITE), "--per-game", *options)
    found = {}
    for game in report["games"]:
        rule = game["reason"].partition("told ")[2].partition(".")[0]
        assert found.setdefault(game["layout"].partition("-")[0], rule) == rule
    return found


@pytest.mark.parametrize("isolation", [BEST_ISOLATION, ("--isolation", "none")])
def test_a_python_bot_is_told_each_games_rule(minesweep, isolation):
    minesweep.bot("bot", PYTHON_BOT)
    assert told(minesweep, "--repeat", 2, *isolation) == {name: str(rule) for name, rule in RULES.items()}


def test_one_process_of_a_program_is_told_each_games_rule_once(minesweep):
    minesweep.write("bot/minesweeper_controller.yaml", "command: python bot.py")
    minesweep.write("bot/bot.py", LINE_BOT)
    assert told(minesweep, "-j", 1) == {name: rule or "none" for name, rule in RULES.items()}


def test_one_worker_follows_the_rule_from_game_to_game(minesweep):
    minesweep.bot("bot", "def reveal(mines):\n    return f'told {mines.first_click}.'\n")
    assert told(minesweep, "-j", 1) == {name: str(rule) for name, rule in RULES.items()}


def test_the_option_changes_what_is_told_only_where_it_changes_the_rule(minesweep):
    minesweep.bot("bot", PYTHON_BOT)
    expected = RULES | {"safe": "opening", "any": "opening"}
    assert told(minesweep, "--first-click", "opening") == {name: str(rule) for name, rule in expected.items()}


def test_a_grid_that_a_user_makes_promises_nothing():
    assert Grid(2, 2, 1).first_click == "any"


def test_a_reference_is_told_the_rule_only_if_the_first_click_is_its_own():
    layout = Layout(rows=5, cols=5, mines=(12, 13), first_click="opening", spares=(0, 4, 20, 24))
    adapter = reference._loaded(reference.CHAMPION)
    reference.CHAMPION.play_out(layout)
    assert adapter._view.grid.first_click == "opening"
    reference.CHAMPION.play_out(layout, first_cell=2)
    assert adapter._view.grid.first_click is None
