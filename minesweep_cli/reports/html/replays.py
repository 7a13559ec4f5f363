"""The games that a page lets its reader step through: which to choose, their frames, and the player of replay.js."""

import json
from collections import deque
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from pathlib import Path
from typing import NamedTuple, TypeVar

from minesweep_cli.game.layout import window
from minesweep_cli.game.packing import cell_of, opening, pack_change, unpack, unpack_change
from minesweep_cli.game.record import NOT_PLAYED, GameRecord, Outcome
from minesweep_cli.game.rules import game_after
from minesweep_cli.reports.html.markup import clipped, element, note
from minesweep_cli.reports.wording import ending, rerun_command
from minesweep_cli.results.comparison import Comparison, Pair
from minesweep_cli.results.leaderboard import Results, Standing
from minesweep_cli.results.setup import Setup
from minesweep_cli.results.store import reading
from minesweep_cli.text import count

MAX_GAMES = 60
_KEPT_FOR_WINS = 10
# One row, where a plain condition would fetch hundreds, and a large board's row is megabytes.
_NEXT_GAME = """(position, repeat) = (
    SELECT position, repeat FROM games WHERE controller = :controller AND position > :after AND outcome = :outcome
    AND instr(detail, :withdrawn) != 1
    ORDER BY position, repeat LIMIT 1
)"""

_T = TypeVar("_T")
MAX_BYTES = 1_000_000
MAX_CELLS = 2_000_000  # playing a game again takes time by its whole board, however little of it is shown

_PLAYER = """<div id="player" hidden>
<div id="caption"></div>
<div class="controls">
<button type="button" id="first">Start</button><button type="button" id="back">Back</button>
<button type="button" id="next">Next</button><button type="button" id="last">End</button>
<input type="range" id="slider" min="0" aria-label="Move">
</div>
<p id="status" aria-live="polite"></p>
<div id="viewport" class="scroll" tabindex="0"><div id="board" role="img" aria-labelledby="status"></div></div>
<p id="cut" class="note"></p>
<p class="note">← and → step, Home and End jump, ↑ and ↓ change the game. Cells are [y, x].
At the end ● is a mine, ✕ the mine that was hit, and a struck flag a wrong one.</p>
</div>"""

MAX_SIDE = 50


class Pick(NamedTuple):
    controller: str
    record: GameRecord
    file: Path | None  # to blame if the record is damaged
    command: str = ""  # plays it again


Group = tuple[Pick, ...]  # shown together or not at all


def sample_of_run(results: Results) -> Iterator[Group]:
    """Losses, then wins. Controllers take turns by rank, and so do the ways in which each one lost."""

    def losses(row: Standing) -> Iterator[Group]:
        return _in_turns(_games(results, row, outcome) for outcome in row.tally.total.outcomes if outcome != "won")

    rows = results.standings
    room = MAX_GAMES - min(_KEPT_FOR_WINS, sum(row.tally.total.wins for row in rows))
    wins = _in_turns(_games(results, row, "won") for row in rows if row.tally.total.wins)
    return islice(chain(islice(_in_turns(map(losses, rows)), room), wins), MAX_GAMES)


def sample_of_comparison(result: Comparison) -> Iterator[Group]:
    """Layouts on which the two differ, each as a loss and a win. The candidate's losses and wins take turns."""
    layouts = MAX_GAMES // 2
    wanted = [min(layouts, total) for total in (result.paired.only_first, result.paired.only_second)]
    found: tuple[list[Group], list[Group]] = [], []
    pairs = result.differing()
    while list(map(len, found)) != wanted and (pair := next(pairs, None)):
        if len(groups := found[pair.gain > 0]) < layouts:
            groups.append(_loss_and_win(result, pair))
    return islice(_in_turns(map(iter, found)), layouts)


def _games(results: Results, row: Standing, outcome: Outcome) -> Iterator[Group]:
    """One for each layout: repeats would mostly show the same game."""
    store, position = results.store, -1
    assert store
    while record := store.first(row.number, _NEXT_GAME, after=position, outcome=outcome, withdrawn=NOT_PLAYED):
        position = record.position
        yield (Pick(row.controller.label, record, store.path, rerun_command(results, row, record)),)


def _loss_and_win(result: Comparison, pair: Pair) -> Group:
    both = [(result.baseline, pair.baseline), (result.candidate, pair.candidate)]
    (loser, lost), (winner, won) = both if pair.gain > 0 else both[::-1]
    return (
        Pick(loser.name, next(game for game in lost if game.outcome != "won"), loser.store.path),
        Pick(winner.name, next(game for game in won if game.outcome == "won"), winner.store.path),
    )


def _in_turns(sources: Iterable[Iterator[_T]]) -> Iterator[_T]:
    waiting = deque(sources)
    while waiting:
        source = waiting.popleft()
        for item in islice(source, 1):
            yield item
            waiting.append(source)


def replays(groups: Iterable[Group], setup: Setup, sampled: str) -> list[str]:
    """As many of `groups` as the bounds allow. `sampled` says what they were chosen from."""
    items: list[str] = []
    size = cells = 0
    cut = ""
    for group in groups:
        cells += sum(pick.record.rows * pick.record.cols for pick in group)
        if cells <= MAX_CELLS:
            more = [_item(pick, setup) for pick in group]
            size += sum(len(item.encode()) for item in more)
        if cells > MAX_CELLS or size > MAX_BYTES:
            cut = " The boards are large, so the sample is smaller than usual."
            break
        items += more
    if not items:
        return [note("There is no game to replay.")]
    return [
        note(f"{count(len(items), 'game')} {sampled}.{cut}"),
        f"<noscript>{note('Stepping through a game needs JavaScript.')}</noscript>",
        '<div class="replays"><ol id="games">',
        *items,
        f"</ol>{_PLAYER}</div>",
    ]


def _item(pick: Pick, setup: Setup) -> str:
    record = pick.record
    with reading(pick.file):
        data = frames(record)
    repeat = f", repeat {record.repeat}" if setup.repeat > 1 else ""
    parts = [
        element("b", clipped(pick.controller)),
        element("span", ending(record), "outcome won" if record.outcome == "won" else "outcome lost"),
        element("span", f"layout {clipped(record.layout)}{repeat}", "layout"),
    ]
    if record.reason:
        parts.append(element("span", clipped(record.reason), "reason"))
    if pick.command and pick.command == clipped(pick.command):  # half a command is worse than none
        parts.append(element("code", pick.command))
    return (
        f'<li><button type="button" disabled>{" ".join(parts)}</button>'
        f'<script type="application/json">{data}</script></li>'
    )


def frames(record: GameRecord) -> str:
    """What each move changed, so that the script needs no rules. It is JSON of numbers, which cannot end its element.

    A large board is cut to a window around the last move, and the moves that leave the window as it was are
    dropped. A step is a move's number, the move, then its changes; step 0 is the start. Moves are packed by
    their place on the board, changes and mines by their place in the window.
    """
    game_after(record)  # refuses a damaged record
    game, played = game_after(record, 0), unpack(record.played)
    y, x = divmod(cell_of(played[-1]) if played else record.start or 0, record.cols)
    ys, xs = window(record.rows, y, MAX_SIDE), window(record.cols, x, MAX_SIDE)
    places = {cell: place for place, cell in enumerate(y * record.cols + x for y in ys for x in xs)}

    def seen(changes: Iterable[int]) -> list[int]:
        return [pack_change(places[cell], shown) for cell, shown in map(unpack_change, changes) if cell in places]

    steps = [[0, -1 if record.start is None else opening(record.start), *seen(game.changes)]]
    for number, move in enumerate(played, 1):
        game.play((move,))
        if (changes := seen(game.changes)) or number == len(played):
            steps.append([number, move, *changes])
    fields = {
        "size": [record.rows, record.cols],
        "window": [ys.start, xs.start, len(ys), len(xs)],
        "mines": [places[mine] for mine in game.mines if mine in places],
        "hit": game.outcome == "mine",
        "steps": steps,
    }
    return json.dumps(fields, separators=(",", ":"))
