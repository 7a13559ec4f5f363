"""Draws the last board of a game, for a run of one layout. For a loss, it marks the cell that was the better choice."""

from minesweep_cli.game.record import GameRecord
from minesweep_cli.game.rules import game_after
from minesweep_cli.reports.terminal.screen import LEGEND, Face, Screen, draw_game
from minesweep_cli.reports.wording import ending
from minesweep_cli.text import one_line


def write_last_board(record: GameRecord, screen: Screen) -> None:
    game = game_after(record)
    screen.show(f'\nLayout "{one_line(record.layout_name)}": {ending(record)}', "bold")
    better_cell = None
    if record.outcome == "mine" and record.is_quick_to_judge:
        better_cell = _write_the_last_move(record, screen)
    marks: dict[int, Face] = {}
    if better_cell is not None:
        marks[better_cell] = "S", "bold reverse green"
    drawing = draw_game(game, screen.console.width, show_mines=True, marks=marks)
    screen.show(drawing)
    screen.show(LEGEND, "dim")
    if "S" in drawing.plain:  # On a large board, the safer cell may lie outside the part that is drawn.
        screen.show("S the safer cell", "dim")


def _write_the_last_move(record: GameRecord, screen: Screen) -> int | None:
    """Say how risky the move was that hit the mine. Return the safest cell, or None if no cell was safer."""
    # A game that was won, or that ended in a fault, is spared the import of the solver.
    from minesweep_cli.analysis.blunders import Blunder
    from minesweep_cli.analysis.clicks import Judge
    from minesweep_cli.reports.lessons import describe, describe_proof, risk_of

    *_, click = Judge(record).clicks(lambda move: move == record.moves)
    if click is None:
        return None
    move = f"Move {record.moves} opens {divmod(click.cell, record.cols)}"
    proof = Blunder("", record, record.moves, click).proof if click.is_blunder else None
    if proof and proof.is_safe:
        screen.show(f"{move}, {risk_of(click)}.\n{describe_proof(proof, record.cols)}.")
        return proof.cell
    screen.show(f"{move}, {describe(click, record.cols)}.")
    return click.safest if click.cause != "forced_guess" and click.least_risk < click.risk else None
