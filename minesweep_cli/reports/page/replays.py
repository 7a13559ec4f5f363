"""The list of games to click through, and the player that replay.js drives."""

from collections.abc import Iterable

from minesweep_cli.reports.page.frames import frames
from minesweep_cli.reports.page.markup import clipped, element, note
from minesweep_cli.reports.page.sample import Group, Pick
from minesweep_cli.reports.wording import ending
from minesweep_cli.results.setup import Setup
from minesweep_cli.results.store import reading
from minesweep_cli.text import count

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
