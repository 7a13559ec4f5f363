"""A report is a value: hiding its boards or choosing one controller gives a new one, and changes no other."""

from contextlib import closing
from dataclasses import FrozenInstanceError

import pytest
from helpers import LOSER, WINNER, easy_suite, sql

from minesweep_cli.game.record import GameRecord
from minesweep_cli.options import Options
from minesweep_cli.reports.commands import rerun_command
from minesweep_cli.results.store import Store
from minesweep_cli.verdicts.faults import FaultCounter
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


def test_a_hidden_report_has_no_game_to_draw_and_no_command_to_play_one_again(minesweep):
    minesweep("run", "random_pick", "--games", 1, "--out", "r.db")
    with closing(Store.open(minesweep.folder / "r.db")) as opened:
        report = make_report(opened, Options())
    hidden, [row] = report_without_boards(report), report.standings
    assert row.tally.game_to_draw and rerun_command(report, row, row.tally.game_to_draw)
    assert not hidden.standings[0].tally.game_to_draw and not rerun_command(hidden, row, row.tally.game_to_draw)


def test_an_earlier_version_takes_no_place_from_a_controller_in_its_own_report(minesweep):
    for source in (WINNER, LOSER):
        minesweep.bot("bot", source)
        minesweep("run", "bot", "--layouts", easy_suite(minesweep, 2), "--out", "r.db", "--update")
    assert minesweep.json("report", "r.db", "--history", "--controller", "bot")["controllers"][0]["rank"] == 1


def test_a_known_kind_of_fault_goes_on_counting_when_there_is_no_room_for_new_kinds():
    crash = GameRecord._make([0] * len(GameRecord._fields))._replace(outcome="crash", detail="an error")
    counter = FaultCounter()
    counter.add(crash._replace(bug=str(number)) for number in [*range(60), *[0] * 19])
    kinds, other_games = counter.faults().commonest()
    assert ([kind.games for kind in kinds], other_games) == ([20, 10, 1, 1, 1], 46)


def test_a_sequential_test_that_had_to_skip_a_layout_is_unfinished(minesweep):
    minesweep.bot("good", WINNER)
    minesweep.bot("bad", LOSER)
    minesweep("tournament", "good", "bad", "--layouts", easy_suite(minesweep, 100), "--out", "r.db")
    command = ("compare", "r.db", "r.db", "--controller=bad", "--controller=good", "--sequential")
    assert minesweep.json(*command)["complete"]
    sql(minesweep.folder / "r.db", "DELETE FROM games WHERE position % 2 = 0 AND controller = 0")
    assert not minesweep.json(*command, status=1)["complete"]
