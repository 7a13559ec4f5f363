"""Defines the gates, which are checks such as `--min-win-rate` that decide a command's exit status.

A gate fails if the results lack the evidence that it needs.
"""

from typing import NamedTuple

from minesweep_cli.options import Options
from minesweep_cli.text import count, one_line
from minesweep_cli.verdicts.score import Score


class Gates(NamedTuple):
    """Holds the pass-or-fail checks, called gates, that the user set with options such as `--min-win-rate`.

    Each method that checks a gate returns the reason why the gate fails, or an empty string if it passes.
    """

    min_win_rate: float | None
    max_slowdown: float | None
    max_blunders: int | None
    allow_incomplete: bool

    @classmethod
    def of(cls, options: Options) -> "Gates":
        return cls(*(getattr(options, name) for name in cls._fields))

    def unfinished(self, missing: int, noun: str, who: str) -> str:
        if not missing or self.allow_incomplete:
            return ""
        return (
            f"The results are unfinished, so the gate fails: {count(missing, noun)} not played by {one_line(who)}. "
            "Play the rest with --resume or --update, or judge what is there with --allow-incomplete."
        )

    def too_few_wins(self, name: str, score: Score) -> str:
        if score.reaches(self.min_win_rate):
            return ""
        won = f"won {score.wins} of {score.games} games"
        if score.adjusted:
            won += f", or {score.judged_rate:.4f} adjusted for luck"
        elif score.has_copies:
            won += f", or {score.judged_rate:.4f} with each board counted once"
        return f"{one_line(name)} {won}, below --min-win-rate {self.min_win_rate:g}."

    def too_many_blunders(self, name: str, score: Score) -> str:
        if self.max_blunders is None or not score.blunders:
            return ""
        made, unjudged = score.blunders
        gate = f"--max-blunders {self.max_blunders}"
        if not score.games:
            return f"{one_line(name)} played no game, so {gate} fails."
        if made > self.max_blunders:
            return f"{one_line(name)} made {count(made, 'blunder')}, past {gate}."
        if made + unjudged > self.max_blunders:
            return (
                f"{one_line(name)} made {count(made, 'blunder')}, and {count(unjudged, 'move')} cannot be judged, so "
                f"{gate} fails. Those are faults, giving up beside a safe cell, and positions past the solver's budget."
            )
        return ""

    def too_slow(self, slowdown: float | None, *, were_timed_alike: bool) -> str:
        if self.max_slowdown is None:
            return ""
        if not were_timed_alike:
            return (
                "--max-slowdown fails, as an earlier release timed one of the two, and charged more for large boards. "
                "Play that one again, as --update does."
            )
        if slowdown is None or slowdown <= self.max_slowdown:
            return ""
        return f"Too slow: {slowdown:.2f}× the baseline's time, past --max-slowdown {self.max_slowdown:g}."
