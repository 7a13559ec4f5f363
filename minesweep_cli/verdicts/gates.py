"""Defines the gates, which are checks such as `--min-win-rate` that decide a command's exit status.

A gate fails if the results lack the evidence that it needs.
"""

from collections.abc import Mapping
from typing import NamedTuple

from minesweep_cli.game.outcome import FAULTS
from minesweep_cli.options import Options
from minesweep_cli.text import count, one_line
from minesweep_cli.verdicts.score import Score


class GateFinding(NamedTuple):
    """Holds what one gate found about one controller."""

    passed: bool
    text: str  # This says what the gate measured, or why it could not.
    room: float = 0.0  # The controller passed by this much, in the unit of the gate's limit.


class Gates(NamedTuple):
    """Holds the pass-or-fail checks, called gates, that the user set with options such as `--min-win-rate`.

    Each method that checks gates returns their findings by the gates' names. A gate that is not set has no finding.
    """

    min_win_rate: float | None
    max_slowdown: float | None
    max_faults: int | None
    max_blunders: int | None
    allow_incomplete: bool

    @classmethod
    def of(cls, options: Options) -> "Gates":
        return cls(*(getattr(options, name) for name in cls._fields))

    @property
    def judge_scores(self) -> bool:
        """Tell whether any gate is set that judges a controller by its own score, without a baseline."""
        return any(limit is not None for limit in (self.min_win_rate, self.max_faults, self.max_blunders))

    def on_missing(self, missing: int, noun: str, who: str, *, can_be_played: bool = True) -> dict[str, GateFinding]:
        """Return a failure if `missing` games or layouts were not played, unless the user allowed that."""
        if not missing or self.allow_incomplete:
            return {}
        mend = (
            "Play the rest with --resume or --update, or" if can_be_played else "An earlier version cannot play them;"
        )
        text = (
            f"The results are unfinished, so the gate fails: {count(missing, noun)} not played by {one_line(who)}. "
            f"{mend} judge what is there with --allow-incomplete."
        )
        return {"unfinished": GateFinding(False, text)}

    def on_score(self, name: str, score: Score) -> dict[str, GateFinding]:
        """Check the named controller's win rate, faults and blunders."""
        name = one_line(name)
        findings = {}
        if self.min_win_rate is not None:
            findings["min_win_rate"] = _win_rate(name, score, self.min_win_rate)
        if self.max_faults is not None:
            findings["max_faults"] = _faults(name, score, self.max_faults)
        if self.max_blunders is not None:
            findings["max_blunders"] = _blunders(name, score, self.max_blunders)
        return findings

    def on_time(self, name: str, slowdown: float | None, *, were_timed_alike: bool) -> dict[str, GateFinding]:
        """Check the named candidate's time. `slowdown` is that time as a multiple of the baseline's."""
        if self.max_slowdown is None:
            return {}
        return {"too_slow": _time(one_line(name), slowdown, self.max_slowdown, were_timed_alike=were_timed_alike)}


def failures_among(findings: Mapping[str, GateFinding]) -> dict[str, str]:
    """Return the reason for each gate that fails, by the gate's name."""
    return {gate: finding.text for gate, finding in findings.items() if not finding.passed}


def _win_rate(name: str, score: Score, least: float) -> GateFinding:
    found = f"{name} won {score.wins} of {score.games} games"
    if score.adjusted:
        found += f", or {score.judged_rate:.4f} adjusted for luck"
    elif score.has_copies:
        found += f", or {score.judged_rate:.4f} with each board counted once"
    if not score.reaches(least):
        return GateFinding(False, f"{found}, below --min-win-rate {least:g}.")
    return GateFinding(True, f"{found}, which meets --min-win-rate {least:g}.", room=score.judged_rate - least)


def _faults(name: str, score: Score, most: int) -> GateFinding:
    gate = f"--max-faults {most}"
    if not score.games:
        return GateFinding(False, f"{name} played no game, so {gate} fails.")
    by_outcome = {outcome: games for outcome, games in score.outcomes.items() if outcome in FAULTS}
    faults = sum(by_outcome.values())
    found = f"{name} had {count(faults, 'fault')} in {count(score.games, 'game')}"
    if faults:
        kinds = ", ".join(f"{outcome} {games:,}" for outcome, games in by_outcome.items())
        found += f" ({kinds})"
    if faults > most:
        return GateFinding(False, f"{found}, past {gate}.")
    return GateFinding(True, f"{found}, within {gate}.", room=most - faults)


def _blunders(name: str, score: Score, most: int) -> GateFinding:
    gate = f"--max-blunders {most}"
    if not score.games:
        return GateFinding(False, f"{name} played no game, so {gate} fails.")
    assert score.blunders
    made, unjudged = score.blunders
    found = f"{name} made {count(made, 'blunder')}"
    if made > most:
        return GateFinding(False, f"{found}, past {gate}.")
    if made + unjudged > most:
        return GateFinding(
            False,
            f"{found}, and {count(unjudged, 'move')} cannot be judged, so {gate} fails. "
            "Those are faults, giving up beside a safe cell, and positions past the solver's budget.",
        )
    if unjudged:
        found += f" and {count(unjudged, 'move')} that cannot be judged"
    return GateFinding(True, f"{found} in {count(score.games, 'game')}, within {gate}.", room=most - made - unjudged)


def _time(name: str, slowdown: float | None, most: float, *, were_timed_alike: bool) -> GateFinding:
    if not were_timed_alike:
        return GateFinding(
            False,
            "--max-slowdown fails, as an earlier release timed one of the two, and charged more for large boards. "
            "Play that one again, as --update does.",
        )
    if slowdown is None:
        return GateFinding(
            False, "--max-slowdown fails, as the baseline took no time. Play layouts on which it must move."
        )
    found = f"{slowdown:.2f}× the baseline's time"
    if slowdown > most:
        return GateFinding(False, f"Too slow: {found}, past --max-slowdown {most:g}.")
    return GateFinding(True, f"{name} took {found}, within --max-slowdown {most:g}.", room=most - slowdown)
