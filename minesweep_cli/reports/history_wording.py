"""Words what each edit of a controller changed, so that every report format says the same."""

from collections import Counter
from collections.abc import Sequence

from minesweep_cli.reports import wording
from minesweep_cli.reports.wording import points
from minesweep_cli.text import count, one_line
from minesweep_cli.verdicts.edits import Edit, History, Version

HEADINGS = ("version", "compared with", "verdict", "change", "95% interval", "time", "shared layouts")
WORD_COLUMNS = (0, 1, 2, 5)  # These columns hold words, and the others hold figures.
_NO_CLEAR_CHANGE = "no clear change"


def lead(histories: Sequence[History]) -> str:
    """Say what the last edit changed, or count the effects if several controllers were edited.

    Return "" if there is no edit to speak of.
    """
    if not histories:
        return ""
    if len(histories) == 1:
        return one_line(_about(histories[0].subject))
    return _about_several([history.subject for history in histories])


def rows(history: History) -> list[list[str]]:
    """Return a row for each version, the newest first, under HEADINGS."""
    table = []
    for version in history.versions:
        edit = version.edit
        if not version.has_loaded:
            cells = ["-", "did not load"]
        elif edit is None:
            cells = ["-", "the first version" if version is history.versions[-1] else "the first to load"]
        elif not edit.layout_count:
            cells = [one_line(edit.before), "no shared layout"]
        else:
            wins = _NO_CLEAR_CHANGE if edit.verdict == "inconclusive" else edit.verdict
            figures = [points(edit.difference), _interval(edit), _time_cell(edit), f"{edit.layout_count:,}"]
            cells = [one_line(edit.before), wins, *figures]
        row = [one_line(version.label), *cells]
        table.append(row + ["-"] * (len(HEADINGS) - len(row)))
    return table


def notes(histories: Sequence[History]) -> list[str]:
    """Return the sentences below the table of versions, which say how to read it."""
    edits = [version.edit for history in histories for version in history.versions if version.edit]
    rate = "win rate adjusted for luck" if any(edit.is_adjusted for edit in edits) else "win rate"
    lines = [
        "The newest version comes first. Each is compared with the one before it, on the layouts that both played.",
        f"The change is in percentage points of {rate}. Times are compared on the layouts that both won.",
    ]
    if any(edit.is_sequential for edit in edits):
        lines.append("Where --sequential stopped two versions early, the verdict is that of the sequential test.")
    return lines


def _about(version: Version) -> str:
    """Say what the edit that made one version changed, in wins and in time."""
    name, edit = version.label, version.edit
    if edit is None:
        if not version.is_current:
            return ""
        if not version.has_loaded:
            return f"{name} did not load, so its last edit cannot be judged."
        return f"{name} is the first version that loaded, so there is nothing to compare it with."
    subject = "The last edit" if version.is_current else "Its edit"
    if not edit.layout_count:
        return f"{subject} cannot be judged, as {name} and {edit.before} have finished no layout in common."
    rate = "adjusted win rate" if edit.is_adjusted else "win rate"
    figures = (
        f"{points(edit.difference)} points of {rate} on {count(edit.layout_count, 'layout')} that it shares with "
        f"{edit.before} (95% interval {_interval(edit)})"
    )
    speed = _speed(edit)
    if edit.verdict != "inconclusive":
        sentence = f"{subject} made {name} {edit.verdict}: {figures}."
        return f"{sentence} It is {speed}." if speed else sentence
    if speed:
        return f"{subject} made {name} {speed}. Its wins show {_NO_CLEAR_CHANGE}: {figures}."
    return f"{subject} made {_NO_CLEAR_CHANGE} to {name}: {figures}."


def _about_several(versions: Sequence[Version]) -> str:
    """Count the controllers that their last edit made better, worse, faster or slower."""
    effects = Counter(_effect(version.edit) for version in versions if version.edit)
    parts = [f"{effects[effect]:,} {effect}" for effect in ("better", "worse", "faster", "slower") if effects[effect]]
    edited = f"{count(len(versions), 'controller')} were edited."
    if not parts:
        return f"{edited} None shows a clear change from its last edit."
    *others, last = parts
    listed = f"{', '.join(others)} and {last}" if others else last
    return f"{edited} The last edit made {listed}."


def _effect(edit: Edit) -> str:
    """Return the verdict on an edit's wins, or on its time if the wins show no clear change."""
    return edit.timing.verdict if edit.verdict == "inconclusive" else edit.verdict


def _interval(edit: Edit) -> str:
    low, high = edit.interval
    return f"{points(low)} to {points(high)}"


def _time_cell(edit: Edit) -> str:
    if edit.timing.speed is None:
        return "-"
    return _speed(edit) or _NO_CLEAR_CHANGE


def _speed(edit: Edit) -> str:
    """Return a phrase such as "2.0× as fast", or "" if the time shows no clear change."""
    verdict, speed = edit.timing
    if verdict == "inconclusive" or not speed:
        return ""
    return wording.speed(speed)
