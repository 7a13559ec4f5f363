"""Explains a controller's recorded games: why it lost, where it blundered, and how lucky it was."""

from collections import Counter
from collections.abc import Callable, Iterator
from math import sqrt
from typing import NamedTuple

from minesweep_cli.analysis.blunders import Blunder, Streaks, proofs_allowed
from minesweep_cli.analysis.clicks import Click, Judge
from minesweep_cli.game.record import GameRecord
from minesweep_cli.results.store import Store, reading

CAUSES = ("blunder", "risky_guess", "forced_guess")  # A game that ends on a mine has one of these causes.


class Loss(NamedTuple):
    """Holds a lost game, and the solver's judgement of the move that lost it."""

    game: GameRecord
    # This is the click that hit a mine, or a flag that was a blunder and lost at once. It is None in any other game,
    # and if the position was past the solver's budget.
    fatal: Click | None
    blunder: Blunder | None = None  # If the fatal click was a blunder, this is it.

    @property
    def proven_click(self) -> Click | None:
        """Return the fatal click. For a blunder, its safest cell is that of the proof, which is slow to find."""
        return self.blunder.proven_click if self.blunder else self.fatal

    @property
    def cause(self) -> str:
        """Return one of CAUSES if the fatal click was judged, and otherwise the game's outcome."""
        return self.fatal.cause if self.fatal else self.game.outcome


class Explanation:
    """Judges the stored games of one controller, and keeps totals of what it finds.

    The totals are complete only after the iterator from `findings` has been read to its end.
    """

    def __init__(self, store: Store, controller: int, progress: Callable[[int], None] = lambda _: None) -> None:
        self.name = store.setup.controllers[controller].label
        self.setup = store.setup
        self.games = 0
        self.causes = Counter[str]()  # This counts the lost games by `Loss.cause`.
        self.mines_hit = 0
        self.mines_expected = 0.0  # This is the sum of the risks of all the opened cells, in won games too.
        self.blunders = 0
        self.survived_blunders = 0
        self.unjudged = 0  # This counts moves past the solver's budget, and missing moves that may have been blunders.
        # These count the blunders that were given to `note_proof`, by the reasoning and the pattern of their proofs.
        # Among the patterns, a streak of blunders counts once.
        self.missed_reasoning = Counter[str]()
        self.missed_patterns = Counter[str]()
        self._variance = 0.0  # This is the variance of the number of mines hit, given the risks taken.
        # This holds the sum of the games' standard deviations for each board on which more games may follow. Those are
        # the board of the last game, and the boards that have copies.
        self._deviations: dict[int, float] = {}
        self._last_board = -1
        self._store = store
        self._controller = controller
        self._progress = progress

    @property
    def is_unfinished(self) -> bool:
        """Tell whether the controller lacks games that it was to play, although it loads and is the current version."""
        stored = self.setup.controllers[self._controller]
        if stored.age or stored.load_error:
            return False
        return self.games < (stored.ended_at or self.setup.games)

    @property
    def luck(self) -> float:
        """Return the expected number of mines hit, given the controller's risks, minus the number actually hit."""
        return self.mines_expected - self.mines_hit

    @property
    def luck_deviation(self) -> float:
        """Return the standard deviation that `luck` has by chance alone."""
        return sqrt(self._variance)

    def findings(self) -> Iterator[Loss | Blunder]:
        """Judge the games in order. Yield each game's blunders, and then its loss if the game was lost."""
        for game in self._store.games(self._controller):
            self.games += 1
            yield from self._judge_game(game)
            self._progress(1)

    def _judge_game(self, game: GameRecord) -> Iterator[Loss | Blunder]:
        with reading(self._store.path):
            judge = Judge(game)
        proofs_left = proofs_allowed(game)
        streaks = Streaks()
        last_click = fatal_blunder = None
        variance = 0.0
        for move, click in enumerate(judge.clicks(), 1):
            last_click = click
            if click is None:
                self.unjudged += 1
                continue
            if not click.is_flag:
                self.mines_expected += click.risk
                variance += click.risk * (1 - click.risk)
            if click.is_blunder:
                begins_a_streak = streaks.begins_a_streak(move, judge.safe_cells())
                blunder = Blunder(self.name, game, move, click, begins_a_streak, is_worth_a_proof=proofs_left > 0)
                proofs_left -= 1
                self.blunders += 1
                if blunder.is_fatal:
                    fatal_blunder = blunder
                else:
                    self.survived_blunders += 1
                yield blunder
        self._add_variance(game, variance)
        # If the game ended because the controller made no valid move, that counts as one unjudged move. The exception
        # is a resignation in a position with no provably safe cell.
        if not game.ended_on_a_move and (game.outcome != "resigned" or judge.may_have_a_safe_cell()):
            self.unjudged += 1
        if game.outcome != "won":
            is_a_guessed_flag = last_click and last_click.is_flag and not last_click.is_blunder
            fatal = last_click if game.was_lost_by_its_last_move and not is_a_guessed_flag else None
            loss = Loss(game, fatal, fatal_blunder)
            self.causes[loss.cause] += 1
            if loss.fatal and not loss.fatal.is_flag:
                self.mines_hit += 1
            yield loss

    def _add_variance(self, game: GameRecord, variance: float) -> None:
        """Add the variance of one game's mines hit. Games on one board share their luck, so their deviations add up."""
        copies = self.setup.copies
        board = copies.first_like(game.layout_index)
        before = self._deviations.get(board, 0.0)
        after = before + sqrt(variance)
        self._variance += after**2 - before**2
        if self._last_board != board and self._last_board not in copies:
            self._deviations.pop(self._last_board, None)  # No later game is on that board.
        self._deviations[board] = after
        self._last_board = board

    def note_proof(self, blunder: Blunder) -> None:
        """Find the proof that a blunder overlooked, and add its kind of reasoning and its pattern to the totals.

        Finding a proof is slow, so `findings` does not call this method itself.
        """
        if proof := blunder.proof:
            self.missed_reasoning[proof.reasoning.name.lower()] += 1
            if proof.pattern and blunder.begins_a_streak:
                self.missed_patterns[proof.pattern] += 1
