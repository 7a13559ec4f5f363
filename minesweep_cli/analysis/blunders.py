"""A blunder: a guess beside a provably safe cell, a click on a proven mine, or a flag on a provably safe cell.

A guessed flag counts only if it is wrong, and a cell could be opened safely, as by a protected first click.
"""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby

from minesweep_cli.analysis.clicks import Click
from minesweep_cli.analysis.proofs import Proof, Prover
from minesweep_cli.game.layout import Layout
from minesweep_cli.game.packing import opened_by
from minesweep_cli.game.record import GameRecord
from minesweep_cli.game.rules import Game, game_after
from minesweep_cli.solver.budget import BudgetExceeded

MAX_LAYOUTS = 10_000


@dataclass
class Blunder:
    controller: str
    game: GameRecord
    move: int  # from 1
    click: Click
    opens: int = 0  # the moves before it that opened cells; flags between them change no position
    is_worth_a_proof: bool = True

    @property
    def is_fatal(self) -> bool:
        return self.game.outcome == "mine" and self.move == self.game.moves

    @cached_property
    def before(self) -> Game:
        return game_after(self.game, self.move - 1)

    @property
    def precedes_a_safe_first_click(self) -> bool:
        return self.game.first_click != "any" and not opened_by(self.before.played)

    @cached_property
    def proof(self) -> Proof | None:
        """Return the clues that show a better move.

        There are none before the first click, past the solver's budget, and for the later ones of very many blunders
        on a large board.
        """
        if not self.is_worth_a_proof or self.precedes_a_safe_first_click:
            return None
        prover, click = Prover(self.before.view(), len(self.before.mines)), self.click
        with suppress(BudgetExceeded):
            return prover.of(click.cell) if not click.risk or click.least_risk else prover.of_a_safe_cell(click.cell)
        return None

    @property
    def layout(self) -> Layout:
        """It begins at the position just before the blunder, without the flags."""
        layout = self.before.layout
        return layout._replace(opened=(*layout.opened, *opened_by(self.before.played)))


def as_layouts(blunders: Iterable[Blunder], *, name_controllers: bool) -> tuple[list[tuple[str, Layout]], int]:
    """One for each position, fewest undecided cells first. Also gives how many were past the limit."""
    seen: set[int] = set()
    kept: list[tuple[int, str, Layout]] = []
    for _, (blunder, *_) in groupby(blunders, lambda each: (each.controller, each.game[:2], each.opens)):
        if blunder.precedes_a_safe_first_click:  # A written layout cannot protect the first click.
            continue
        game, visible = blunder.game, "\n".join(blunder.before.view()).replace("F", "?")
        if (key := hash((visible, len(game.mines)))) not in seen:
            seen.add(key)
            parts = [blunder.controller] * name_controllers + [game.layout_name[:800]]
            parts += [f"repeat-{game.repeat}"] * (game.repeat > 1) + [f"move-{blunder.move}"]
            kept.append((blunder.click.undecided, "-".join(parts), blunder.layout))
        if len(kept) > 2 * MAX_LAYOUTS:
            kept = sorted(kept, key=lambda each: each[0])[:MAX_LAYOUTS]
    kept = sorted(kept, key=lambda each: each[0])[:MAX_LAYOUTS]
    return [(name, layout) for _, name, layout in kept], len(seen) - len(kept)
