"""The bundled no-guess suites keep what their names and headers promise."""

import re
import shlex
from itertools import combinations, cycle, islice

import pytest

from minesweep_cli import bundled
from minesweep_cli.game.layout import neighbours
from minesweep_cli.game.rules import Game
from minesweep_cli.layouts.finding import find_suites
from minesweep_cli.layouts.reading import read_text
from minesweep_cli.solver.deduction import Reasoning, grade

# For each pattern, this gives the cells of the clues that it is named after, and the number that each shows.
KEY_CLUES = {
    "1-1-at-a-wall": {(0, 1): 1, (1, 1): 1},
    "1-1-round-a-corner": {(0, 1): 1, (1, 1): 1},
    "1-1-reduced": {(3, 0): 2, (3, 1): 3},
    "1-2-at-a-wall": {(0, 2): 1, (1, 2): 2},
    "1-2": {(2, 1): 1, (2, 2): 2},
    "1-4": {(1, 3): 1, (2, 3): 4},
    "1-2-1": {(1, 2): 1, (1, 3): 2, (1, 4): 1},
    "1-2-2-1": {(0, 1): 1, (1, 1): 2, (2, 1): 2, (3, 1): 1},
    "1-3-1-corner": {(0, 2): 1, (1, 2): 3, (1, 1): 1},
    "2-2-2-corner": {(1, 3): 2, (2, 3): 2, (2, 2): 2},
    "1-2-1-corner": {(0, 1): 1, (1, 1): 2, (1, 0): 1},
}
ONE_CELL = {"corner-1", "3-on-an-edge"}
MINE_TOTAL = {"last-mine", "few-mines-left", "many-mines-left"}


def layouts(name):
    return dict(find_suites(str(bundled.suites()[name]))[0].layouts())


def header_commands(name):
    return [shlex.split(line) for line in re.findall(r"(?m)^# minesweep (.*)", bundled.suites()[name].read_text())]


class OneClueAtATime:
    """Plays a layout by one clue at a time, as `single_point` does, and stops where it would have to guess."""

    def __init__(self, layout):
        self.layout, self.game = layout, Game(layout)
        self.play({})

    def clues(self):
        """Return, for each clue that has hidden neighbours, those neighbours and the number of mines among them."""
        rows, cols, view = self.layout.rows, self.layout.cols, "".join(self.game.view())
        found = {}
        for cell, shown in enumerate(view):
            around = neighbours(rows, cols, cell)
            if shown.isdigit() and (hidden := {near for near in around if view[near] == "?"}):
                found[divmod(cell, cols)] = hidden, int(shown) - sum(view[near] == "F" for near in around)
        return found

    def play(self, known):
        while True:
            self.game.play(cell << 1 | is_mine for cell, is_mine in known.items())
            clues = self.clues().values()
            known = {cell: need > 0 for cells, need in clues if need in (0, len(cells)) for cell in cells}
            if self.game.outcome or not known:
                return self.game.outcome


def decided_by(clues):
    """Return the cells that the clues decide, with True for a mine, by trying every arrangement of mines."""
    cells = {cell for hidden, _ in clues for cell in hidden}
    arrangements = (set(mines) for size in range(len(cells) + 1) for mines in combinations(cells, size))
    fits = [mines for mines in arrangements if all(len(mines & hidden) == need for hidden, need in clues)]
    return {cell: cell in fits[0] for cell in cells if len({cell in mines for mines in fits}) == 1}


@pytest.mark.parametrize("name", layouts("patterns"))
def test_a_pattern_turns_on_its_idea(name):
    layout = layouts("patterns")[name]
    player = OneClueAtATime(layout)
    clues = player.clues()
    if name in ONE_CELL:
        assert player.game.outcome == "won" and player.game.played
    elif name in MINE_TOTAL:
        assert player.game.outcome is None
        assert not decided_by(clues.values())
        assert grade(layout).hardest == Reasoning.MINE_TOTAL
    else:
        key = KEY_CLUES[name]
        assert player.game.outcome is None
        assert {(y, x): int(player.game.view()[y][x]) for y, x in key} == key
        assert not decided_by([clue for at, clue in clues.items() if at not in key])
        assert player.play(decided_by([clues[at] for at in key])) == "won"


def test_the_kinds_of_standard_take_turns():
    boards = layouts("standard").values()
    kinds = list(islice(cycle(Reasoning), 200))
    assert [grade(layout).hardest for layout in boards] == kinds
    assert [OneClueAtATime(layout).game.outcome for layout in boards] == [
        "won" if kind == Reasoning.ONE_CELL else None for kind in kinds
    ]


def test_standard_is_what_its_header_makes(minesweep):
    [command] = header_commands("standard")
    assert minesweep(*command).stdout == bundled.suites()["standard"].read_text()


def test_contest_is_what_its_header_makes(minesweep):
    for command, layout in zip(header_commands("contest"), layouts("contest").values(), strict=True):
        [(_, printed)] = read_text(minesweep(*command).stdout, minesweep.folder).suite.layouts()
        assert (printed.grid(), printed.start) == (layout.grid(), 0)


def test_patterns_passes_the_check_in_its_header(minesweep):
    [command] = header_commands("patterns")
    assert "16 layouts: 16 no-guess." in minesweep(*command).stdout


@pytest.mark.parametrize(("options", "games"), [("", 200), ("--layouts patterns", 16), ("--layouts contest", 5)])
def test_exact_wins_them_all(minesweep, options, games):
    [row] = minesweep.json("run", "--controller", "exact", *options.split())["controllers"]
    assert row["outcomes"] == {"won": games}
