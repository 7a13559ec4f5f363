"""Figures and phrases that every format words alike."""

import shlex
from collections.abc import Collection

from minesweep_cli.game.record import GameRecord
from minesweep_cli.results.standings import Results, Standing
from minesweep_cli.results.tally import Score
from minesweep_cli.text import count, one_line, printable

COLUMNS = (
    "#",
    "controller",
    "wins/games",
    "win rate",
    "95% interval",
    "moves",
    "median ms",
    "p95 ms",
    "losses",
)
TOO_CLOSE = "≈"


def percent(rate: float, sign: str = "%") -> str:
    """Never rounded to all or nothing."""
    for digits in (1, 2, 3):
        text = f"{rate * 100:.{digits}f}"
        if rate in (0, 1) or 0 < float(text) < 100:
            return text + sign
    return ("<0.001" if rate < 0.5 else ">99.999") + sign


def milliseconds(seconds: float | None) -> str:
    if seconds is None:
        return "-"
    value = seconds * 1000
    return f"{value:.{0 if value >= 100 else 1 if value >= 10 else 2}f}"


def cells(row: Standing, score: Score) -> list[str]:
    """One line of a leaderboard, under COLUMNS."""
    name = one_line(row.contender.name)
    if not score.games:
        return [str(row.rank), name, "0/0", *"-----", "not loaded" if row.contender.load_error else "-"]
    low, high = score.interval
    losses = [f"{outcome} {games}" for outcome, games in score.outcomes.items() if outcome != "won"]
    return [
        f"{row.rank}{TOO_CLOSE if row.too_close and score is row.tally.total else ''}",
        name,
        f"{score.wins}/{score.games}",
        percent(score.win_rate),
        f"{percent(low, '')}–{percent(high, '')}",
        f"{score.mean_moves:.1f}",
        milliseconds(score.won_seconds(0.5)),
        milliseconds(score.won_seconds(0.95)),
        ", ".join(losses) or "-",
    ]


def ending(game: GameRecord) -> str:
    return f"{game.outcome} after {count(game.moves, 'move')}"


def title(results: Results) -> str:
    setup = results.setup
    suites = ", ".join(setup.suites) if len(setup.suites) <= 4 else count(len(setup.suites), "suite")
    repeats = f", {setup.repeat} times each" if setup.repeat > 1 else ""
    shard = f" (shard {setup.settings['shard']})" if setup.settings.get("shard") else ""
    return one_line(f"{suites}: {count(setup.games // setup.repeat, 'layout')}{repeats}{shard}")


def notes(results: Results) -> list[str]:
    """What a reader must know to trust the leaderboard."""
    lines = ["Times are per game, over won games. Equal win rates are ranked by median time."]
    if any(row.too_close for row in results.standings):
        lines.append(f"{TOO_CLOSE} too close to call: its lead in wins over the next row may be chance.")
    lines += mixed_hosts(results.setup.hosts)
    if results.unplayed:
        lines.append(f"Unfinished: {count(results.unplayed, 'game')} not played.")
    for row in results.standings:
        if error := row.contender.load_error:
            lines.append(f"{row.contender.name} did not load: {error.splitlines()[0]}")
        elif row.tally.withdrawn:
            lines.append(f"{row.contender.name} was withdrawn: it timed out in each of its first games.")
    return list(map(one_line, lines))


def mixed_hosts(hosts: Collection[str]) -> list[str]:
    return [f"Timings come from {len(hosts)} different hosts, so compare them with care."] * (len(hosts) > 1)


def below_gate(name: str, score: Score, min_win_rate: float | None) -> str:
    """How a controller fails --min-win-rate, or nothing."""
    if score.reaches(min_win_rate):
        return ""
    return f"{one_line(name)} won {score.wins} of {score.games} games, below --min-win-rate {min_win_rate:g}."


def faults(row: Standing) -> list[str]:
    """Each kind of fault once, with its count and its first traceback."""
    kinds, others = row.tally.commonest_faults()
    name = one_line(row.contender.name)
    lines = [
        f'{name}: {kind.first.outcome} in {count(kind.games, "game")}, first on "{one_line(kind.first.layout)}": '
        + printable(kind.first.detail).replace("\n", "\n  ")
        for kind in kinds
    ]
    if others:
        lines.append(f"{name}: other faults in {count(others, 'game')}; --per-game lists them")
    return lines


def rerun_command(results: Results, row: Standing, record: GameRecord) -> str:
    name = record.layout
    plain = name == one_line(name) and not name.startswith("#")
    only = name if plain else f"#{record.position + 1}"
    words = [
        "minesweep",
        "run",
        "--controller",
        row.contender.source,
        *results.setup.arguments,
        "--only",
        only,
    ]
    return one_line(shlex.join(words))
