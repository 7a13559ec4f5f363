"""A report is a value: hiding its boards or choosing one controller gives a new one, and changes no other."""

from contextlib import closing
from dataclasses import FrozenInstanceError

import pytest
from helpers import WINNER, easy_suite

from minesweep_cli.options import Options
from minesweep_cli.results.store import Store
from minesweep_cli.verdicts.hiding import comparison_without_boards, report_without_boards
from minesweep_cli.verdicts.judging import compare
from minesweep_cli.verdicts.pairs import Contender
from minesweep_cli.verdicts.report import make_report, only_controller

CRASHER = "def reveal(mines):\n    print('PRIVATE')\n    raise ValueError('PRIVATE')"


@pytest.fixture
def store(minesweep):
    minesweep.bot("bots/good", WINNER)
    minesweep.bot("bots/bad", CRASHER)
    minesweep.bot("bots/broken", "import sys\nprint('PRIVATE')\nsys.exit(3)")
    suites = [easy_suite(minesweep, 2, "a.yaml"), easy_suite(minesweep, 2, "b.yaml", row="....*")]
    minesweep("tournament", "bots", "--layouts", suites[0], "--layouts", suites[1], "--out", "r.db")
    with closing(Store.open(minesweep.folder / "r.db")) as opened:
        yield opened


def everything_in(report):
    return repr([report.standings, report.suite_standings, report.setup.rerun_options, list(report.games())])


def test_hiding_leaves_nothing_of_the_boards_and_does_not_change_the_report(store):
    report = make_report(store, Options())
    before = everything_in(report)
    hidden = report_without_boards(report)
    assert "PRIVATE" in before and "a.yaml" in before
    assert "PRIVATE" not in everything_in(hidden) and "a.yaml" not in everything_in(hidden)
    assert not any(game.mines or game.played for _, game in hidden.games())
    good = store.controller_named("good")
    assert list(report.source.games_to_watch(good, "won")) and not list(hidden.source.games_to_watch(good, "won"))
    assert everything_in(report) == before


def test_hiding_a_comparison_does_not_change_it(store):
    result = compare(*(Contender(store, store.controller_named(name), name) for name in ("good", "bad")), Options())
    hidden = comparison_without_boards(result)
    assert "PRIVATE" not in repr([hidden.candidate.faults, list(hidden.differing())])
    assert "PRIVATE" in repr(result.candidate.faults) and "PRIVATE" in repr(list(result.differing()))


def test_a_controllers_own_report_keeps_its_ranks_and_has_no_rival(store):
    report = make_report(store, Options())
    own = only_controller(report, store.controller_named("bad"))
    rows = [*own.standings, *(row for rows in own.suite_standings.values() for row in rows)]
    assert [(row.controller.name, row.rank, row.pairings) for row in rows] == [("bad", 2, {})] * 3
    assert (own.alone_among, len(report.standings)) == (3, 3)
    with pytest.raises(FrozenInstanceError):
        own.standings[0].tally.total.wins = 4
