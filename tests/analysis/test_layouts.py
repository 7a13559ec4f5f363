"""These tests cover `minesweep layouts check`."""

import io

import pytest
from hypothesis import given
from hypothesis import strategies as st
from rich.cells import cell_len

from minesweep_cli.analysis.layouts import check_suites, three_bv
from minesweep_cli.game.layout import Layout
from minesweep_cli.layouts.finding import find_suites
from minesweep_cli.reports.terminal.layouts import Summary, write_table
from minesweep_cli.solver import deduction
from minesweep_cli.solver.budget import Budget

MIXED = """
    start: [0, 0]
    layouts:
      - {name: fair, grid: [..., ..., x.x]}
      - {name: toss, grid: [.., .., x.]}
      - {name: walled-in, grid: [..x.]}
      - {name: free, grid: [..x]}
      - {name: blind, grid: [..x], start: null}
"""


def test_each_layout_is_judged(minesweep):
    minesweep.write("a.yaml", MIXED)
    found = minesweep.json("layouts", "check", "a.yaml")["layouts"]
    assert [(row["name"], row["no_guess"], row["three_bv"], row["hardest"]) for row in found] == [
        ("fair", True, 2, "several_cells"),
        ("toss", False, 2, None),
        ("walled-in", True, 2, "one_cell"),
        ("free", True, 1, None),
        ("blind", None, 1, None),
    ]
    assert found[1]["stuck"] == {"opened": 4, "undecided": 2, "safest": [2, 0], "risk": 0.5}
    table = minesweep("layouts", "check", "a.yaml").stdout
    assert "toss no 2 - 4 open [2, 0] 50.0%" in " ".join(table.split())
    assert "5 layouts: 3 no-guess, 1 with a forced guess, 1 without a start." in table


@pytest.mark.parametrize(("source", "games", "status"), [("a.yaml", 1, 0), ("a.yaml", 2, 1), ("beginner", 1, 1)])
def test_the_gate(minesweep, source, games, status):
    minesweep.write("a.yaml", MIXED)
    report = minesweep.json("layouts", "check", source, "--games", games, "--require-no-guess", status=status)
    assert len(report["layouts"]) == games


def test_names_stay_text_and_the_table_fits(minesweep):
    minesweep.write(
        "a.yaml", f'name: "[red]\\e[2J{"雷" * 60}"\nstart: [0, 0]\ngenerate: {{rows: 200, cols: 200, mines: 9000}}'
    )
    table = minesweep("layouts", "check", "a.yaml", "patterns").stdout
    assert "[red]\\x1b[2J" in table
    assert max(map(cell_len, table.splitlines())) <= 80


def test_a_layout_past_the_budget_says_so_and_fails_the_gate(monkeypatch):
    monkeypatch.setattr(deduction, "Budget", lambda: Budget(1))
    suites = find_suites("patterns")
    summary = Summary()
    out = io.StringIO()
    write_table(summary.counting(check_suites(suites)), suites, summary, out)
    assert "2 no-guess, 14 past the solver's budget" in out.getvalue()
    assert (summary.first_failure.no_guess, summary.first_failure.past_budget) == (None, True)


@given(st.integers(1, 8), st.integers(1, 8), st.data())
def test_three_bv_matches_a_plain_count(rows, cols, data):
    cells = {(y, x) for y in range(rows) for x in range(cols)}
    mines = data.draw(st.sets(st.sampled_from(sorted(cells)), max_size=len(cells) - 1))

    def block(y, x):
        return {(y + dy, x + dx) for dy in (-1, 0, 1) for dx in (-1, 0, 1)}

    zeros = {cell for cell in cells if not block(*cell) & mines}
    clicks = sum(not block(*cell) & zeros for cell in cells - mines)
    while zeros:
        clicks += 1
        edge = {zeros.pop()}
        while edge:  # This removes all the zeros that the click floods.
            edge = {near for cell in edge for near in block(*cell)} & zeros
            zeros -= edge
    assert three_bv(Layout(rows, cols, tuple(y * cols + x for y, x in mines))) == clicks
