"""Chooses the few layouts that a comparison shows, and says at which move the two controllers part on each."""

from typing import TYPE_CHECKING, NamedTuple

from minesweep_cli.game.rules import game_after
from minesweep_cli.reports.commands import replay_command
from minesweep_cli.results.store import reading
from minesweep_cli.text import one_line
from minesweep_cli.verdicts.comparison import Comparison, Side
from minesweep_cli.verdicts.pairs import GamePair

if TYPE_CHECKING:
    from minesweep_cli.verdicts.parting import Step

_MAX_SHOWN = 3  # This many layouts are shown on which the baseline did better, and as many for the candidate.


class Difference(NamedTuple):
    """Holds one layout on which one of the two compared controllers did better than the other."""

    games: GamePair
    # These are the baseline's and the candidate's steps where they part. A hidden or a huge board has none.
    steps: "tuple[Step, Step] | None"
    text: str  # This names the layout, and the moves at which the two part.
    command: str  # This replays the lost game from that move. It is empty if no such command can be given.


class Group(NamedTuple):
    """Holds the first few of the layouts on which one of the two compared controllers did better."""

    heading: str
    examples: list[Difference]
    rest: str  # This names or counts the layouts that have no example. It is empty if there are none.


def groups(result: Comparison) -> list[Group]:
    """Return a group for each controller that did better on some layout. The baseline's comes first."""
    how = "Won more often" if result.has_repeats else "Won only"
    layout_counts = result.paired.only_first, result.paired.only_second
    found = []
    for side, pairs, layout_count in zip(result.sides, result.differing_games(_MAX_SHOWN), layout_counts, strict=True):
        if not pairs:
            continue
        examples = [_example(result, pair) for pair in pairs]
        left_out = layout_count - len(pairs)
        rest = f"and {left_out:,} more, which --format json lists" if left_out else ""
        if not any(example.steps for example in examples):  # Names alone fit on one line.
            names = ", ".join(example.text for example in examples)
            examples, rest = [], f"{names} {rest}".rstrip()
        found.append(Group(one_line(f"{how} by {side.name}"), examples, rest))
    return found


def advice(result: Comparison, shown: list[Group]) -> list[str]:
    """Return a note on how to see the games, if their moves are secret, or if no command can replay them."""
    if shown and result.has_secret_moves and result.source.has_boards:
        return ["The boards are secret, so no move is named; --show-boards names them."]
    if any(example.steps and not example.command for group in shown for example in group.examples):
        return ["To see these games, add --format html, or keep them with --out FILE."]
    return []


def _example(result: Comparison, games: GamePair) -> Difference:
    name = one_line(games.candidate.layout_name)
    is_hidden = result.has_secret_moves or not result.source.has_boards
    if is_hidden or not games.candidate.is_quick_to_judge:
        return Difference(games, None, name, "")
    from minesweep_cli.verdicts.parting import where_they_part  # Other comparisons never load the solver.

    for side, game in zip(result.sides, games, strict=True):
        with reading(side.path):
            game_after(game)  # If the game is damaged, this names the right one of the two results files.
    steps = where_they_part(*games)
    moves = "; ".join(_in_words(side, step) for side, step in zip(result.sides, steps, strict=True))
    loser = 1 if games.baseline.outcome == "won" else 0
    side, step = result.sides[loser], steps[loser]
    command = replay_command(side.path, side.setup, side.controller.label, step.game, step.number) if side.path else ""
    return Difference(games, steps, one_line(f"Layout {name}: {moves}"), command)


def _in_words(side: Side, step: "Step") -> str:
    """Say what one controller did where the two part, as in "exact opens (3, 4), a mine, at move 12"."""
    if step.move is None:
        if step.game.outcome == "won":
            return f"{side.name} has won"
        return f"{side.name} loses ({step.game.outcome}) at move {step.game.deciding_move}"
    use_flag, y, x = step.move
    if use_flag:
        action = f"flags {y, x}" if step.is_on_a_mine else f"wrongly flags {y, x}"
    else:
        action = f"opens {y, x}, a mine," if step.is_on_a_mine else f"opens {y, x}"
    return f"{side.name} {action} at move {step.number}"
