"""Formats the figures and sentences of a leaderboard, so that every report format uses the same wording.

The sentences that only a comparison needs are in `comparison_wording.py`, and those on faults in
`fault_wording.py`.
"""

from collections.abc import Collection, Iterable, Sequence
from itertools import groupby
from typing import NamedTuple

from minesweep_cli.game.record import GameRecord
from minesweep_cli.options import as_arguments
from minesweep_cli.reports.commands import can_be_rerun
from minesweep_cli.results.setup import Setup
from minesweep_cli.results.stored_controller import StoredController
from minesweep_cli.stats.paired import PairedTest
from minesweep_cli.text import command_line, count, one_line
from minesweep_cli.verdicts.ranking import Standing
from minesweep_cli.verdicts.report import Report
from minesweep_cli.verdicts.score import Score

_TOO_CLOSE = "≈"  # This follows a rank whose lead over the next row may be chance.
WORD_COLUMNS = ("#", "controller", "losses")  # These columns of a leaderboard align left, and the others right.
TOO_LUCKY = "survived far more guesses than chance allows, which is a sign that"
_MAX_SUITES_IN_A_TITLE = 4
_MAX_NAMED_BEHIND = 5  # If more controllers are surely behind the leader, a note gives their ranks, not their names.
_RULES_OF_RANK = {
    "median": "Ranked by win rate, then by time.",
    "mean": "Ranked by wins, then by the mean time of won games.",
}


class _Remark(NamedTuple):
    """Holds the rest of a sentence that begins with the name of one controller, or with the names of several."""

    of_one: str
    of_several: str


def percent(rate: float, sign: str = "%") -> str:
    """Format a rate as a percentage. Only a rate of exactly 0 or 1 is shown as 0% or 100%."""
    for digits in (1, 2, 3):
        text = f"{rate * 100:.{digits}f}"
        if rate in (0, 1) or 0 < float(text) < 100:
            return text + sign
    return ("<0.001" if rate < 0.5 else ">99.999") + sign


def percent_range(interval: tuple[float, float]) -> str:
    """Format an interval of rates as two percentages without their sign, as in "79.0–80.1"."""
    low, high = interval
    return f"{percent(low, '')}–{percent(high, '')}"


def points(difference: float) -> str:
    """Format a difference between two win rates as percentage points, with a sign."""
    digits = 2 if abs(difference) < 0.01 else 1
    return f"{difference * 100:+.{digits}f}"


def lead_in_points(paired: PairedTest) -> str:
    """Format the lead that the first of two controllers has over the second, in percentage points of win rate."""
    if paired.difference == 0:
        return points(0)  # Negating a zero would print it with a minus sign.
    return points(-paired.difference)  # The difference is the second controller's rate minus the first's.


def milliseconds(seconds: float | None) -> str:
    """Format a time as a number of milliseconds, without the unit. A missing time is shown as a dash."""
    if seconds is None:
        return "-"
    value = seconds * 1000
    if value >= 100:
        return f"{value:.0f}"
    if value >= 10:
        return f"{value:.1f}"
    return f"{value:.2f}"


def speed(factor: float) -> str:
    """Format how many times as fast one controller is as another, as in "2.0× as fast" or "1.5× as slow"."""
    if factor > 1:
        return f"{factor:,.1f}× as fast"
    return f"{1 / factor:,.1f}× as slow"


def rate_heading(score: Score) -> str:
    """Return the heading of a column of win rates, which says whether the rates are adjusted for luck."""
    return "adjusted rate" if score.adjusted else "win rate"


def columns(row: Standing) -> list[str]:
    """Return the headings of a leaderboard's columns, given any one of its rows."""
    rate = rate_heading(row.tally.total)
    return ["#", "controller", "wins/games", rate, "95% interval", "moves", f"{row.rank_by} ms", "p95 ms", "losses"]


def cells(row: Standing) -> list[str]:
    """Return the texts of one leaderboard row, in the order of `columns`."""
    name = one_line(row.controller.label)
    score = row.tally.total
    rank = str(row.rank or "-")
    if not score.games:
        return [rank, name, "0/0", "-", "-", "-", "-", "-", "not loaded" if row.controller.load_error else "-"]
    if row.undecided:
        rank += _TOO_CLOSE
    losses = [f"{outcome} {games}" for outcome, games in score.outcomes.items() if outcome != "won"]
    return [
        rank,
        name,
        f"{score.wins}/{score.games}",
        percent(score.judged_rate),
        percent_range(score.judged_interval),
        f"{score.mean_moves:.1f}",
        milliseconds(row.ranked_seconds),
        milliseconds(score.won_seconds(0.95)),
        ", ".join(losses) or "-",
    ]


def ending(game: GameRecord) -> str:
    """Say how a game ended, as in "mine after 3 moves"."""
    return f"{game.outcome} after {count(game.moves, 'move')}"


def ending_with_reason(game: GameRecord) -> str:
    """Say how a game ended, and add the first line of the controller's fault if there was one."""
    return f"{ending(game)}: {game.reason}" if game.reason else ending(game)


def title(report: Report) -> str:
    """Return a leaderboard's title, which names the suites and counts the layouts."""
    setup = report.setup
    has_many_suites = len(setup.suites) > _MAX_SUITES_IN_A_TITLE
    suites = count(len(setup.suites), "suite") if has_many_suites else ", ".join(setup.suites)
    repeats = f", {setup.repeat} times each" if setup.repeat > 1 else ""
    shard = f" (shard {setup.settings['shard']})" if setup.settings.get("shard") else ""
    return one_line(f"{suites}: {count(report.layout_count, 'layout')}{repeats}{shard}")


def first_losses_title(report: Report, row: Standing) -> str:
    if can_be_rerun(report, row):
        return "First lost layouts, and how to play each again"
    return "First lost layouts"


def notes(report: Report) -> list[str]:
    """Return the sentences below a leaderboard: how to read it, and each reason to trust it less."""
    sentences = []
    if report.has_rivals:
        sentences.append(_RULES_OF_RANK[report.rank_by])
    rule_says_so = report.has_rivals and report.rank_by == "mean"
    if any(row.tally.total.wins for row in report.standings) and not rule_says_so:
        sentences.append("Times are those of won games.")
    first = [" ".join(sentences)] if sentences else []
    return first + run_notes(report)


def run_notes(report: Report) -> list[str]:
    """Return the notes below a leaderboard, except for the standard first note about times and ties."""
    setup = report.setup
    lines = _reading_notes(report)
    lines += host_notes(setup.hosts)
    lines += protection_notes(setup.settings["isolation"], allows_network=setup.settings["allow_network"])
    if report.unplayed:
        lines.append(f"Unfinished: {count(report.unplayed, 'game')} not played.")
    lines += _missing_game_notes(report)
    lines += controller_notes((row.controller.label, row.controller, row.tally.total) for row in report.standings)
    lines += replayed_notes(row.tally.total for row in report.standings)
    return [one_line(line) for line in lines]


def _reading_notes(report: Report) -> list[str]:
    """Return the notes that say what the leaderboard covers, and explain its notation, such as "≈" and NAME~1."""
    lines = []
    if len(report.setup.suites) > _MAX_SUITES_IN_A_TITLE:
        lines.append(name_suites(report.setup.suites))
    lines += copy_notes(report.setup)
    if report.is_adjusted:
        adjusted = "Rates, intervals and ranks" if report.has_rivals else "The rate and its interval"
        lines.append(f"{adjusted} are adjusted for luck; wins/games are as played.")
    if report.has_rivals:
        lines += _rank_notes(report)
    if any(row.controller.age for row in report.standings):
        lines.append("NAME~1 is the version before NAME, and NAME~2 the one before that.")
    return lines


def _rank_notes(report: Report) -> list[str]:
    lines = []
    if report.alone_among and report.standings[0].rank:
        lines.append(f"Rank {report.standings[0].rank} of {report.alone_among} controllers.")
    if any(row.undecided for row in report.standings):
        rival = "rank" if report.alone_among else "row"
        lines.append(f"{_TOO_CLOSE} too close to call: its lead over the next {rival} may be chance.")
    return lines + leader_notes(report, report.standings)


def leader_notes(report: Report, standings: Sequence[Standing]) -> list[str]:
    """Return a note on who is surely behind the leader of `standings`, which are those of the report or of a suite."""
    if not report.has_rivals:
        return []
    if report.alone_among:
        return _own_gap_notes(standings[0])
    leader = standings[0]
    behind = [row for row in standings if row.behind_leader]
    is_plain_to_see = len(behind) == len(leader.pairings) and not any(row.undecided for row in standings)
    if not behind or is_plain_to_see:
        return []
    if len(behind) <= _MAX_NAMED_BEHIND:
        who = ", ".join(_behind(row, leader) for row in behind)
    else:
        who = f"ranks {_ranks_behind(standings)}"
    return [one_line(f"The leader, {leader.controller.label}, is surely ahead of {who}.")]


def _behind(row: Standing, leader: Standing) -> str:
    """Name a controller that is surely behind the leader, and say so if only its time puts it there."""
    if leader.pairings.is_beaten(row.number):
        return row.controller.label
    return f"{row.controller.label} (in time)"


def _own_gap_notes(row: Standing) -> list[str]:
    """Return a note for one controller's own report, on whether it is surely behind the leader, who is not named."""
    if row.behind_leader:
        return ["Surely behind the leader."]
    if row.rank and row.rank > 1 and row.tally.total.games:
        return ["The gap to the leader may be chance."]
    return []


def _ranks_behind(standings: Sequence[Standing]) -> str:
    """List the ranks of the rows that are surely behind the leader, as in "3, 5 to 40"."""
    spans = []
    for is_behind, rows in groupby(standings, lambda row: row.behind_leader):
        if is_behind:
            ranks = [row.rank for row in rows]
            spans.append(str(ranks[0]) if ranks[0] == ranks[-1] else f"{ranks[0]} to {ranks[-1]}")
    return ", ".join(spans)


def _missing_game_notes(report: Report) -> list[str]:
    """Return the notes on controllers, or on one controller's versions, that have played fewer games than others."""
    ranked = [row for row in report.standings if row.rank and row.tally.total.games]
    if not report.has_rivals:
        if len({row.tally.total.games for row in ranked}) > 1:
            return ["The versions did not all play the same layouts, so compare them under History, and not here."]
        return []
    lines = []
    if len(ranked) > 1 and any(row.missing for row in ranked) and report.rank_by == "median":
        lines.append("Where games are missing, ranks go by the layouts that two controllers have both played.")
    some_have_every_game = any(not row.missing for row in ranked)
    for row in report.standings:
        name = row.controller.label
        if row.controller.load_error:
            continue
        if not row.rank:
            lines.append(f"{name} has finished no layout, so it has no rank.")
        elif row.missing and some_have_every_game:
            lines.append(f"{name} lacks {count(row.missing, 'game')} that others have played.")
    return lines


def passed_gates(passes: Iterable[str]) -> list[str]:
    """Return a line for each gate that passed. Each of `passes` says what one such gate found."""
    return [f"Gate passed: {finding}" for finding in passes]


def name_suites(names: Sequence[str]) -> str:
    """Return a sentence that lists the suites by name."""
    noun = "Suite" if len(names) == 1 else "Suites"
    return one_line(f"{noun}: {', '.join(names)}.")


def copy_notes(setup: Setup) -> list[str]:
    """Return a note if some of the run's layouts are copies of the same board."""
    copy_count = sum(len(group) - 1 for group in setup.copy_groups)
    plays_one_layout = setup.games == setup.repeat
    if not copy_count or plays_one_layout:
        return []
    boards = count(setup.layout_count - copy_count, "different board")
    return [
        f"The {setup.layout_count:,} layouts hold {boards}. Copies count as repeats: each board has the same weight."
    ]


def controller_notes(controllers: Iterable[tuple[str, StoredController, Score]]) -> list[str]:
    """Return a note on each unusual thing about the named controllers' games, such as raised limits or great luck.

    A note that holds for several controllers names them all, and stands once.
    """
    names_by_remark: dict[_Remark, list[str]] = {}
    for name, controller, score in controllers:
        for remark in _remarks(controller, score):
            names_by_remark.setdefault(remark, []).append(name)
    lines = []
    for remark, names in names_by_remark.items():
        lines.append(f"{', '.join(names)} {remark.of_one if len(names) == 1 else remark.of_several}")
    return [one_line(line) for line in lines]


def _remarks(controller: StoredController, score: Score) -> list[_Remark]:
    remarks = []
    if controller.carries_over:
        rest = "state from game to game, so each game had a new process."
        remarks.append(_Remark(f"carries {rest}", f"carry {rest}"))
    if controller.raised_limits:
        raised = command_line(as_arguments(controller.raised_limits))
        remarks.append(
            _Remark(f"was retried under limits of its own: {raised}.", f"were retried under higher limits: {raised}.")
        )
    if controller.under_lower_limits:
        rest = "faults from before the limits were raised; --retry-faults plays them again."
        remarks.append(_Remark(f"has {rest}", f"have {rest}"))
    if suites := ", ".join(score.withdrawn_from):
        rest = f"withdrawn from {suites} after timing out on every layout tried. The rest count as timeouts."
        remarks.append(_Remark(f"was {rest}", f"were {rest}"))
    if score.is_too_lucky:
        remarks.append(_Remark(f"{TOO_LUCKY} it knows the boards.", f"{TOO_LUCKY} they know the boards."))
    return remarks


def replayed_notes(scores: Iterable[Score]) -> list[str]:
    """Return a note if any game had to be played again because the machine, and not the controller, failed."""
    games = sum(score.replayed for score in scores)
    if not games:
        return []
    return [f"Played again, after a fault of the machine: {count(games, 'game')}."]


def host_notes(hosts: Collection[str]) -> list[str]:
    """Return a note if the games were timed on more than one machine."""
    if len(hosts) < 2:
        return []
    return [f"Timings come from {len(hosts)} different hosts, so compare them with care."]


def protection_notes(isolation: str, *, allows_network: bool) -> list[str]:
    """Return a note if the controllers could use the network, and another if they ran outside the sandbox."""
    lines = []
    if allows_network:
        lines.append("Played with --allow-network: controllers could reach other machines.")
    if isolation != "sandbox":
        lines.append("Played without the sandbox: controllers could read the boards and each other.")
    return lines
