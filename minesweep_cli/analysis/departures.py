"""Finds the guesses at which a controller departed from a reference bot, and how each game could have gone on.

The reference plays the layout from its start, and again from after each departure. That gives a list of games, whose
last is the controller's own. A departure costs the score of the game before it in that list, less the score of the game
after it. So the costs add up to the whole difference between the reference and the controller.
"""

from collections.abc import Iterator, Sequence
from hashlib import sha256
from math import log2
from typing import Literal, NamedTuple, get_args

from minesweep_cli.analysis.clicks import RISK_TOLERANCE
from minesweep_cli.analysis.gambles import Gamble
from minesweep_cli.analysis.reference import ReferenceBot
from minesweep_cli.game.layout import Layout
from minesweep_cli.game.packing import opened_by, unpack
from minesweep_cli.game.record import GameRecord
from minesweep_cli.game.rules import Game, game_after, layout_of
from minesweep_cli.solver import BudgetExceeded, Solver
from minesweep_cli.solver.effort import EFFORTS
from minesweep_cli.solver.risks import first_click_was_protected

Kind = Literal["first_click", "blunder", "same_risk", "more_risk", "less_risk", "endgame", "fault"]
KINDS: tuple[Kind, ...] = get_args(Kind)
# The endgame begins where the champion searches the whole game tree. The half allows for the logarithm's rounding.
_ENDGAME_BITS = log2(EFFORTS["normal"].endgame_arrangements + 0.5)


class Fork(NamedTuple):
    """Holds the two cells between which the controller and the reference chose differently."""

    click: int  # This many moves of the game opened a cell before the two parted.
    cell: int
    reference_cell: int
    key: bytes  # This is equal for forks of any games that have the same position and the same two cells.


class Departure(NamedTuple):
    """Holds one point of a game at which the controller did otherwise than the reference would have."""

    kind: Kind
    # This is None if no choice between two cells shows the departure. Either the controller's game ended where the
    # reference would have played on, or it began with a flag.
    fork: Fork | None
    after: Gamble  # This is the game that results if the reference takes over after the departure.


class FollowedGame(NamedTuple):
    """Holds a game of the controller's, beside the reference's game on the same layout."""

    reference: Gamble
    departures: list[Departure]

    @property
    def own(self) -> Gamble:
        """Return the controller's own game."""
        return self.departures[-1].after if self.departures else self.reference


def follow_games(reference: ReferenceBot, games: Sequence[tuple[GameRecord, Layout]]) -> list[FollowedGame]:
    """Find the departures in several games. Each game comes with its layout as it was before the first click."""
    return [_follow(reference, record, layout) for record, layout in games]


def layout_before(record: GameRecord, click: int) -> Layout:
    """Return a layout that begins where a game stood after this many of its moves had opened a cell, without flags.

    Before a protected first click, the layout has the mines as that click left them.
    """
    layout = layout_of(record)
    if not click and not _gave_up_protection(record):
        return layout._replace(first_click=record.first_click)
    return layout._replace(opened=(*layout.opened, *opened_by(unpack(record.played))[:click]))


def _follow(reference: ReferenceBot, record: GameRecord, layout: Layout) -> FollowedGame:
    game_after(record)  # This raises DamagedRecord if the game cannot be replayed.
    own = Gamble.of(record)
    games = [reference.play_out(layout)]
    steps: list[tuple[Kind, Fork | None]] = []
    for kind, fork in _forks(reference, record, own):
        rest = reference.play_out(layout_before(record, fork.click), fork.cell)
        shared = len([guess for guess in own.guesses if guess.click < fork.click])
        guesses, situations = own.guesses[:shared] + rest.guesses, own.situations[:shared] + rest.situations
        games.append(rest._replace(guesses=guesses, situations=situations))
        is_due_to_a_flag = kind == "first_click" and _gave_up_protection(record)
        steps.append((kind, None if is_due_to_a_flag else fork))

    ends_alike = (games[-1].won, games[-1].died, len(games[-1].guesses)) == (own.won, own.died, len(own.guesses))
    if ends_alike and record.outcome in ("won", "mine"):
        games[-1] = own
    else:
        games.append(own)
        steps.append((_kind_of_ending(record), None))
    departures = [Departure(kind, fork, after) for (kind, fork), after in zip(steps, games[1:], strict=True)]
    return FollowedGame(games[0], departures)


def _forks(reference: ReferenceBot, record: GameRecord, own: Gamble) -> Iterator[tuple[Kind, Fork]]:
    """Yield each click of a game that was not provably safe, and that the reference would not have made."""
    cells = opened_by(unpack(record.played))
    bits_before = {guess.click: guess.bits for guess in own.guesses}
    # Two clicks may be missing from the guesses: a protected first click, and a last click on a proven mine.
    clicks = set(bits_before)
    if cells and not layout_of(record).given:
        clicks.add(0)
    if cells and record.outcome == "mine":
        clicks.add(len(cells) - 1)

    for click in sorted(clicks):
        game = Game(layout_before(record, click))
        if game.outcome:  # A bot that was written for a course may play on after floods have cleared the board.
            return
        cell, reference_cell = cells[click], reference.choice(game)
        is_first = not game.layout.given
        if cell != reference_cell or (is_first and _gave_up_protection(record)):
            position = game.view()
            key = sha256(ascii((position, len(game.mines), game.layout.first_click, cell)).encode()).digest()
            fork = Fork(click, cell, reference_cell, key)
            if is_first:
                yield "first_click", fork
            else:
                yield _kind_of_guess(position, len(game.mines), fork, bits_before.get(click)), fork


def _kind_of_guess(position: list[str], mine_count: int, fork: Fork, bits: float | None) -> Kind:
    """Classify a guess. `bits` is the base 2 logarithm of the position's number of arrangements, if that is known."""
    try:
        risks = [risk or 0.0 for row in Solver.from_rows(position, mine_count).probabilities() for risk in row]
    except BudgetExceeded:
        return "same_risk"  # Neither cell is known to be the safer one.
    risk, reference_risk = risks[fork.cell], risks[fork.reference_cell]
    if reference_risk == 0 or risk == 1:
        return "blunder"
    if bits is not None and bits <= _ENDGAME_BITS:
        return "endgame"
    if abs(risk - reference_risk) <= RISK_TOLERANCE:
        return "same_risk"
    return "more_risk" if risk > reference_risk else "less_risk"


def _kind_of_ending(record: GameRecord) -> Kind:
    """Classify a game that ended otherwise than the reference would have ended it after the last fork.

    A controller that guesses its last flags wins some such games and loses others. Both get the kind "fault", so that
    the lucky ones make up for the unlucky ones.
    """
    return "blunder" if record.outcome == "mine" else "fault"


def _gave_up_protection(record: GameRecord) -> bool:
    """Tell whether a game's first click would have been safe, had the controller not begun with a flag."""
    return record.first_click != "any" and not first_click_was_protected(record)
