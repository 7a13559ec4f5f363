"""Figures and sentences that every format words alike, for leaderboards and for comparisons."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import islice

from minesweep_cli.game.record import GameRecord
from minesweep_cli.results.comparison import ALPHA_AT_THE_CAP, Comparison
from minesweep_cli.results.leaderboard import Results, Standing
from minesweep_cli.results.setup import Setup, StoredController, limit_arguments
from minesweep_cli.results.tally import Score
from minesweep_cli.text import command_line, count, one_line, printable

COLUMNS = ("#", "controller", "wins/games", "win rate", "95% interval", "moves", "median ms", "p95 ms", "losses")
TOO_CLOSE = "≈"
_LAYOUTS_SHOWN = 20
_SUITES_IN_A_TITLE = 4
_NO_SANDBOX = "Played without the sandbox: controllers could read the boards and each other."
_NETWORK = "Played with --allow-network: controllers could reach other machines."


def columns(score: Score) -> list[str]:
    """COLUMNS, for a table of such scores."""
    return ["adjusted rate" if score.adjusted and name == "win rate" else name for name in COLUMNS]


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


def cells(row: Standing) -> list[str]:
    """One line of a leaderboard, under COLUMNS."""
    name, score = one_line(row.controller.label), row.tally.total
    place = str(row.rank or "-")
    if not score.games:
        return [place, name, "0/0", *"-----", "not loaded" if row.controller.load_error else "-"]
    low, high = score.judged_interval
    losses = [f"{outcome} {games}" for outcome, games in score.outcomes.items() if outcome != "won"]
    return [
        f"{place}{TOO_CLOSE if row.undecided else ''}",
        name,
        f"{score.wins}/{score.games}",
        percent(score.judged_rate),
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
    suites = ", ".join(setup.suites) if len(setup.suites) <= _SUITES_IN_A_TITLE else count(len(setup.suites), "suite")
    repeats = f", {setup.repeat} times each" if setup.repeat > 1 else ""
    shard = f" (shard {setup.settings['shard']})" if setup.settings.get("shard") else ""
    return one_line(f"{suites}: {count(results.layouts, 'layout')}{repeats}{shard}")


def notes(results: Results) -> list[str]:
    """What a reader must know to trust the leaderboard."""
    lines = ["Times are per game, over won games. Equal win rates are ranked by median time."]
    if len(results.setup.suites) > _SUITES_IN_A_TITLE:
        lines.append(name_suites(results.setup.suites))
    lines += _copies(results.setup)
    if results.is_adjusted:
        lines.append("Rates, intervals and ranks are adjusted for luck; wins/games are as played.")
    if any(row.undecided for row in results.standings):
        lines.append(f"{TOO_CLOSE} too close to call: its lead over the next row may be chance.")
    if any(row.controller.age for row in results.standings):
        lines.append("NAME~1 is the version before NAME, and NAME~2 the one before that.")
    if results.alone_among and results.standings[0].rank:
        lines.append(f"Rank {results.standings[0].rank} of {results.alone_among}.")
    lines += _older_times([row.controller for row in results.standings if row.tally.total.games])
    lines += mixed_hosts(results.setup.hosts) + [_NETWORK] * results.setup.settings["allow_network"]
    if results.setup.settings["isolation"] != "sandbox":
        lines.append(_NO_SANDBOX)
    if results.unplayed:
        lines.append(f"Unfinished: {count(results.unplayed, 'game')} not played.")
    ranked = [row for row in results.standings if row.rank and row.tally.total.games]
    if len(ranked) > 1 and any(row.missing for row in ranked):
        lines.append("Where games are missing, ranks go by the layouts that two controllers have both played.")
    some_have_all = any(not row.missing for row in ranked)
    for row in results.standings:
        name = row.controller.label
        if error := row.controller.load_error:
            lines += [f"{name} did not load: {error.splitlines()[0]}"] * (not results.alone_among)
        elif not row.rank:
            lines.append(f"{name} has finished no layout, so it has no rank.")
        elif row.missing and some_have_all:
            lines.append(f"{name} lacks {count(row.missing, 'game')} that others have played.")
        lines += _conditions(name, row.controller)
        lines += _withdrawal(name, row.tally.total) + _luck(name, row.tally.total)
    return list(map(one_line, lines + _replays(row.tally.total for row in results.standings)))


def name_suites(names: Sequence[str]) -> str:
    return one_line(f"{'Suite' if len(names) == 1 else 'Suites'}: {', '.join(names)}.")


def _copies(setup: Setup) -> list[str]:
    copies = sum(len(group) - 1 for group in setup.copies.groups)
    if not copies or setup.games == setup.repeat:
        return []
    boards = count(setup.layouts - copies, "different board")
    return [f"The {setup.layouts:,} layouts hold {boards}. Copies count as repeats: each board has the same weight."]


def _conditions(name: str, controller: StoredController) -> list[str]:
    """Return a sentence for each way in which a controller did not play as the others did."""
    lines = []
    if controller.carries_over:
        lines.append(f"{name} carries state from game to game, so each game had a new process.")
    if controller.raised_limits:
        raised = command_line(limit_arguments(controller.raised_limits))
        lines.append(f"{name} was retried under limits of its own: {raised}.")
    if controller.under_lower_limits:
        lines.append(f"{name} has faults from before the limits were raised; --retry-faults plays them again.")
    return list(map(one_line, lines))


def _withdrawal(name: str, score: Score) -> list[str]:
    suites = ", ".join(sorted(score.withdrawn_from))
    line = f"{name} was withdrawn from {suites}: it timed out on every layout tried, and the rest count as timeouts."
    return [one_line(line)] if suites else []


def _luck(name: str, score: Score) -> list[str]:
    line = f"{name} survived far more guesses than chance allows, which is a sign that it knows the boards."
    return [one_line(line)] * score.is_too_lucky


def _replays(scores: Iterable[Score]) -> list[str]:
    games = sum(score.replayed for score in scores)
    return [f"Played again, after a fault of the machine: {count(games, 'game')}."] if games else []


def _older_times(controllers: Sequence[StoredController]) -> list[str]:
    if len({each.has_older_games for each in controllers}) < 2:
        return []
    return [
        "Some games were timed by an earlier release, which charged more for large openings, and held no rehearsal."
    ]


def mixed_hosts(hosts: Collection[str]) -> list[str]:
    return [f"Timings come from {len(hosts)} different hosts, so compare them with care."] * (len(hosts) > 1)


def faults(row: Standing) -> list[str]:
    """Each kind of fault once, with its count and its first traceback."""
    kinds, others = row.tally.faults.commonest()
    name = one_line(row.controller.label)
    lines = [
        f'{name}: {kind.first.outcome} in {count(kind.games, "game")}, first on "{one_line(kind.first.layout_name)}": '
        + printable(kind.first.detail).replace("\n", "\n  ")
        for kind in kinds
    ]
    if others:
        lines.append(f"{name}: other faults in {count(others, 'game')}; --per-game lists them")
    return lines


def own_faults(row: Standing) -> list[str]:
    """For its author, with the whole of a load error."""
    error = row.controller.load_error
    return [printable(f"{row.controller.label} does not load: {error}")] * bool(error) + faults(row)


def layout_argument(game: GameRecord) -> str:
    """What finds its layout on a command line."""
    is_plain = game.layout_name == one_line(game.layout_name) and not game.layout_name.startswith("#")
    return game.layout_name if is_plain else f"#{game.layout_index + 1}"


def rerun_command(results: Results, row: Standing, record: GameRecord) -> str:
    """Nothing where boards are hidden, as it holds their paths and seeds; nor for a version that is gone."""
    if results.hides_boards or row.controller.age or not results.setup.can_be_rerun:
        return ""
    only = layout_argument(record)
    arguments = results.setup.arguments_for(row.controller)
    words = ["minesweep", "run", "--controller", row.controller.source, *arguments, "--only", only]
    return one_line(command_line(words))


def points(difference: float) -> str:
    return f"{difference * 100:+.{2 if abs(difference) < 0.01 else 1}f}"


def verdict(result: Comparison) -> str:
    paired = result.paired
    low, high = map(points, paired.interval)
    if result.verdict != "inconclusive":
        claim = f"is {result.verdict} than"
    elif result.within_margin and result.margin:
        claim = f"is within {result.margin * 100:g} points of"
    else:
        claim = "cannot be told from"
    p_value = "p < 0.0001" if paired.p_value < 1e-4 else f"p = {paired.p_value:.2g}"
    return one_line(
        f"{'Inconclusive: ' if result.verdict == 'inconclusive' else ''}"
        f"{result.candidate.name} {claim} {result.baseline.name}: {points(paired.difference)} points of "
        f"{'adjusted ' * result.is_adjusted}win rate "
        f"on {count(paired.layouts, 'layout')} (95% interval {low} to {high}; {p_value})."
    )


def verdict_notes(result: Comparison) -> list[str]:
    both, lines = (result.baseline, result.candidate), list(result.failures.values())
    lines += [name_suites(result.suites), *_copies(result.baseline.store.setup)]
    if result.of_different_layouts:
        only = (
            f"{count(layouts, 'layout')} of {each.name}" for each, layouts in zip(both, result.left_out, strict=True)
        )
        lines.append(one_line(f"Left out, as the other has not played them: {' and '.join(only)}."))
    elif result.unfinished and "unfinished" not in result.failures:
        lines.append(f"Unfinished: {count(result.unfinished, 'layout')} not played by both.")
    for each in both:
        if result.unfinished and each.stored.ended_at:
            layouts = each.stored.ended_at // each.store.setup.repeat
            ended = f"{each.name} stopped after {count(layouts, 'layout')}, when a sequential test ended"
            lines.append(one_line(f"{ended}; to go on, give it as a controller, with --update."))
    if shard := result.candidate.store.setup.settings["shard"]:
        lines.append(one_line(f"This is shard {shard} alone; merge the shards to judge the whole run."))
    for each, score in zip(both, result.scores, strict=True):
        lines += _conditions(each.name, each.stored) + _withdrawal(each.name, score) + _luck(each.name, score)
    lines += _replays(result.scores) + [_NETWORK] * result.allows_network
    if result.isolation != "sandbox":
        lines.append(_NO_SANDBOX)
    if result.verdict == "inconclusive" and not result.within_margin:
        if needed := result.paired.layouts_to_settle:
            lines.append(
                f"If this difference is real, about {needed:,} games, each on its own layout, would settle it."
            )
        else:
            lines.append("Neither is ahead, so there is no telling how many games would settle it.")
        if result.could_be_adjusted:
            lines.append("These layouts allow --adjust-luck, which often needs a fraction of the games.")
    if result.decided_early:
        lines.append("The sequential test ended the run; the interval and p take no account of its stopping early.")
    elif result.margin and not result.unfinished:
        lines.append(
            f"The layouts ran out before the sequential test could decide, so a verdict "
            f"needs p < {ALPHA_AT_THE_CAP}; raise --games."
        )
    lines += _older_times([each.stored for each in both])
    return lines + mixed_hosts(result.baseline.store.setup.hosts | result.candidate.store.setup.hosts)


def figure_headings(result: Comparison) -> list[str]:
    return [
        "",
        one_line(f"baseline: {result.baseline.name}"),
        one_line(f"candidate: {result.candidate.name}"),
        "change",
    ]


def figures(result: Comparison) -> list[list[str]]:
    """Rows under `headings`."""
    paired, where = result.paired, " where both won" if result.both_won else ""
    played = result.scores[1].win_rate - result.scores[0].win_rate if result.is_adjusted else paired.difference
    adjusted = ["adjusted rate", *(percent(score.judged_rate) for score in result.scores), points(paired.difference)]
    return [
        ["wins/games", *(f"{score.wins}/{score.games}" for score in result.scores), ""],
        ["win rate", *(percent(score.win_rate) for score in result.scores), points(played)],
        *[adjusted] * result.is_adjusted,
        [
            f"layouts won {'more often' if result.has_repeats else 'alone'}",
            str(paired.only_first),
            str(paired.only_second),
            "",
        ],
        [f"moves{where}", *(f"{moves:.1f}" for moves in result.moves), f"{result.moves[1] - result.moves[0]:+z.1f}"],
        [f"ms{where}", *map(milliseconds, result.seconds), f"{result.slowdown:.2f}×" if result.slowdown else "-"],
    ]


def differing(result: Comparison) -> Iterator[tuple[str, str]]:
    """For each controller that won layouts alone: a heading, and the first of them."""
    paired = result.paired
    for compared, sign, total in ((result.baseline, -1, paired.only_first), (result.candidate, 1, paired.only_second)):
        if total:
            won = (one_line(pair.layout) for pair in result.differing() if pair.gain * sign > 0)
            more = f" and {total - _LAYOUTS_SHOWN:,} more" if total > _LAYOUTS_SHOWN else ""
            how = "Won more often" if result.has_repeats else "Won only"
            yield one_line(f"{how} by {compared.name}"), ", ".join(islice(won, min(total, _LAYOUTS_SHOWN))) + more
