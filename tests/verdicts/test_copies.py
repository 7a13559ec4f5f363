"""A board is evidence once, however often a run lists it."""

import pytest
from helpers import LOSER, WINNER, by_name, sql, written_suite

from minesweep_cli.layouts.copies import find_copies
from minesweep_cli.layouts.plan import make_plan
from minesweep_cli.layouts.selection import read_sources, select

EVIDENCE = ("verdict", "layouts", "only_baseline", "only_candidate", "p_value", "difference")
BOTS = ("exact", "champion")


def evidence(result):
    return [*map(result.get, EVIDENCE), *result["difference_ci"], *result["candidate"]["win_rate_ci"]]


def groups(minesweep, *suites, then=None):
    paths = [str(minesweep.write(f"{number}.yaml", suite)) for number, suite in enumerate(suites)]
    selection = select(read_sources(paths), None, None).grown([], then)
    return find_copies(make_plan(selection, 1).entries).groups


def test_what_counts_as_a_copy(minesweep):
    drawn, written = "generate: {count: 2, seed: 5}", "layouts: [{grid: ['..*']}, {grid: ['..*'], start: [0, 0]}]"
    assert groups(minesweep, written, "{rows: 1, cols: 3, mines: [[0, 2]]}") == [[0, 2]]
    assert groups(minesweep, drawn, "generate: {count: 3, seed: 5, first_click: opening}") == [[0, 2], [1, 3]]
    assert groups(minesweep, drawn, "generate: {count: 1, seed: 5}", then=3) == [[0, 2], [1, 4], [3, 5]]
    assert groups(minesweep, drawn, "generate: {count: 2, seed: 6}", "generate: {seed: 5, mines: 9}", then=4) == []
    assert groups(minesweep, drawn, minesweep("layouts", "generate", "--seed", 5).stdout) == [[0, 2]]


@pytest.mark.parametrize("options", [(), ("--adjust-luck",), ("--sequential", "--margin", 0.3)])
def test_copies_count_as_repeats_do(minesweep, options):
    for name in ("once", "again"):
        minesweep.write(f"{name}.yaml", "generate: {count: 40, seed: 3}")
    command = ("compare", *BOTS, *options, "--layouts", "once.yaml")
    repeated = minesweep.json(*command, "--repeat", 2)
    copied = minesweep.json(*command, "--layouts", "again.yaml", "--out", "r.db")
    stored = minesweep.json("compare", "r.db", "r.db", "--controller=exact", "--controller=champion", *options)
    assert evidence(stored) == pytest.approx(evidence(copied))
    if "--sequential" not in options:  # That test takes the boards of two suites in another order than those of one.
        assert evidence(copied) == pytest.approx(evidence(repeated))
    assert copied["complete"] and copied["candidate"]["games"] == 2 * copied["layouts"]


def test_copies_earn_no_rank_no_lead_and_no_pass(minesweep):
    bots = minesweep.bot("left", WINNER), minesweep.bot("right", LOSER)
    minesweep.write("copies.yaml", "layouts:\n" + "  - grid: ['...*']\n" * 9)
    suites = ("--layouts", "copies.yaml", "--layouts", written_suite(minesweep, ["*..."] * 3))
    live = minesweep.json("tournament", *bots, *suites, "--out", "r.db", "--min-win-rate", 0.5, status=1)
    for report in (live, minesweep.json("report", "r.db")):
        figures = [(row["name"], row["wins"], row["win_rate"], row["lead_over_next"]) for row in report["controllers"]]
        assert figures == [("right", 3, 0.75, None), ("left", 9, 0.25, None)]
        assert by_name(report)["left"]["suites"][0]["win_rate_ci"] == pytest.approx([0.2065493, 1])
    assert "The 12 layouts hold 4 different boards" in minesweep("report", "r.db").stdout
    assert (
        "or 0.2500 with each board counted once" in minesweep("report", "r.db", "--min-win-rate", 0.5, status=1).stderr
    )
    compare = ("compare", "r.db", "r.db", "--controller=left", "--controller=right")
    sql(minesweep.folder / "r.db", "DELETE FROM games WHERE position = 0")
    for options in ((), ("--sequential",)):
        result = minesweep.json(*compare, *options, status=1)
        assert (result["layouts"], result["only_baseline"], result["left_out"]["baseline"]) == (4, 1, 1)


def test_too_many_copies_are_refused_at_once(minesweep):
    minesweep.write("s.yaml", "layouts: [{generate: {count: 40000000}}, {generate: {count: 40000000}}]")
    assert "its own seed" in minesweep("run", "exact", "--layouts", "s.yaml", status=2).stderr
