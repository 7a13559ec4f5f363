"""Formats the verdict, notes and figures of a comparison between a candidate controller and a baseline."""

from minesweep_cli.reports import wording
from minesweep_cli.reports.wording import milliseconds, percent, points
from minesweep_cli.stats.standings import LEAST_TIME_RATIO
from minesweep_cli.text import count, one_line
from minesweep_cli.verdicts.comparison import ALPHA_AT_THE_CAP, Comparison


def verdict(result: Comparison) -> str:
    """Return the sentence that says whether the candidate is better or worse, by how much, and how surely.

    If the two tie in wins, and one is clearly faster, the sentence begins with that.
    """
    paired = result.paired
    rate = "adjusted win rate" if result.is_adjusted else "win rate"
    low, high = map(points, paired.interval)
    p_value = "p < 0.0001" if paired.p_value < 1e-4 else f"p = {paired.p_value:.2g}"
    return one_line(
        f"{_claim(result)}: {points(paired.difference)} points of {rate} "
        f"on {count(paired.layout_count, 'layout')} (95% interval {low} to {high}; {p_value})."
    )


def _claim(result: Comparison) -> str:
    """Return the words with which the verdict begins, up to its figures."""
    candidate, baseline = result.candidate.name, result.baseline.name
    if result.verdict != "inconclusive":
        return f"{candidate} is {result.verdict} than {baseline}"
    if result.within_margin and result.margin:
        within = f"within {result.margin * 100:g} points"
        if _leads_with_time(result):
            return f"{_lead_in_time(result)}, and equivalent in wins, {within}"
        return f"{candidate} is equivalent to {baseline}, {within}"
    if _leads_with_time(result):
        return f"{_lead_in_time(result)}, and won as often"
    return f"Inconclusive: {candidate} is not clearly better or worse than {baseline}"


def _leads_with_time(result: Comparison) -> bool:
    return result.wins_tie and result.timing.verdict != "inconclusive"


def _lead_in_time(result: Comparison) -> str:
    """Say that the candidate is faster or slower than the baseline, and by how much. It must be one or the other."""
    time_verdict, speed = result.timing
    assert speed
    return f"{result.candidate.name} is {time_verdict} than {result.baseline.name}, typically {wording.speed(speed)}"


def gates(result: Comparison) -> list[str]:
    """Return the reason for each gate that failed, and then what each gate that passed found."""
    return [*result.failures.values(), *wording.passed_gates(result.passes())]


def notes(result: Comparison) -> list[str]:
    """Return the sentences that follow the verdict and the gates, with each reason to trust the verdict less."""
    baseline, candidate = result.baseline, result.candidate
    lines = _time_notes(result)
    lines.append(wording.name_suites(result.suites))
    lines += wording.copy_notes(baseline.setup)
    lines += _missing_layout_notes(result)
    lines += wording.controller_notes((side.name, side.controller, side.score) for side in result.sides)
    lines += wording.replayed_notes(side.score for side in result.sides)
    lines += wording.protection_notes(result.isolation, allows_network=result.allows_network)
    lines += _advice_on_settling(result)
    lines += _sequential_test_notes(result)
    lines += wording.host_notes(baseline.setup.hosts | candidate.setup.hosts)
    return lines


def _time_notes(result: Comparison) -> list[str]:
    """Return a note on a lead in time that the verdict leaves out, or on one that would break a tie but is unproven."""
    if _leads_with_time(result):
        return []
    if result.timing.verdict != "inconclusive":
        return [one_line(f"On the layouts that both won, {_lead_in_time(result)}.")]
    slowdown = result.slowdown
    if result.wins_tie and result.both_won and slowdown and max(slowdown, 1 / slowdown) > LEAST_TIME_RATIO:
        return ["The difference in time may be noise. To tell, compare on more layouts, with both playing anew."]
    return []


def _missing_layout_notes(result: Comparison) -> list[str]:
    """Return the notes that say which layouts the comparison leaves out, and why."""
    lines = []
    if result.of_different_layouts:
        parts = [f"{count(side.left_out, 'layout')} of {side.name}" for side in result.sides]
        lines.append(f"Left out, as the other has not played them: {' and '.join(parts)}.")
    elif result.unfinished and "unfinished" not in result.failures:
        lines.append(f"Unfinished: {count(result.unfinished, 'layout')} not played by both.")
    for side in result.sides:
        if result.unfinished and side.controller.ended_at:
            layout_count = side.controller.ended_at // side.setup.repeat
            lines.append(
                f"{side.name} stopped after {count(layout_count, 'layout')}, when a sequential test ended; "
                "to go on, give it as a controller, with --update."
            )
    if shard := result.candidate.setup.settings["shard"]:
        lines.append(f"This is shard {shard} alone; merge the shards to judge the whole run.")
    return [one_line(line) for line in lines]


def _advice_on_settling(result: Comparison) -> list[str]:
    """Return advice on how to reach a verdict, if the comparison reached none."""
    if result.verdict != "inconclusive" or result.within_margin:
        return []
    lines = []
    if needed := result.paired.layouts_to_settle:
        lines.append(f"If this difference is real, about {needed:,} layouts would settle it.")
    elif not _leads_with_time(result):
        lines.append("Neither is ahead in wins, so there is no telling how many games would settle it.")
    if result.could_be_adjusted:
        lines.append("These layouts allow --adjust-luck, which often needs a fraction of the games.")
    return lines


def _sequential_test_notes(result: Comparison) -> list[str]:
    """Return a note that says whether a `--sequential` test reached a decision or ran out of layouts."""
    if result.early_verdict:
        return ["The sequential test ended the run. The interval and p are not corrected for stopping early."]
    if result.margin and not result.unfinished:
        return [
            "The layouts ran out before the sequential test could decide, so a verdict "
            f"needs p < {ALPHA_AT_THE_CAP}; raise --games."
        ]
    return []


def figure_headings(result: Comparison) -> list[str]:
    """Return the column headings of a comparison's table. The function `figures` returns the rows."""
    return [
        "",
        one_line(f"baseline: {result.baseline.name}"),
        one_line(f"candidate: {result.candidate.name}"),
        "change",
    ]


def figures(result: Comparison) -> list[list[str]]:
    """Return the rows of a comparison's table. Each has a label, the two controllers' figures, and the change."""
    paired = result.paired
    baseline, candidate = result.baseline.score, result.candidate.score
    rows = [["wins/games", f"{baseline.wins}/{baseline.games}", f"{candidate.wins}/{candidate.games}", ""]]

    win_rates = [percent(baseline.win_rate), percent(candidate.win_rate)]
    if result.is_adjusted:
        adjusted_rates = [percent(baseline.judged_rate), percent(candidate.judged_rate)]
        rows.append(["win rate", *win_rates, points(candidate.win_rate - baseline.win_rate)])
        rows.append(["adjusted rate", *adjusted_rates, points(paired.difference)])
    else:
        rows.append(["win rate", *win_rates, points(paired.difference)])

    won_label = "layouts won more often" if result.has_repeats else "layouts only it won"
    rows.append([won_label, str(paired.only_first), str(paired.only_second), ""])

    where = " where both won" if result.both_won else ""
    baseline_moves, candidate_moves = result.baseline.moves, result.candidate.moves
    moves_change = candidate_moves - baseline_moves
    rows.append([f"moves{where}", f"{baseline_moves:.1f}", f"{candidate_moves:.1f}", f"{moves_change:+z.1f}"])
    slowdown = f"{result.slowdown:.2f}×" if result.slowdown else "-"
    rows.append(
        [f"mean ms{where}", milliseconds(result.baseline.seconds), milliseconds(result.candidate.seconds), slowdown]
    )
    return rows
