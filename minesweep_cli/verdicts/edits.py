"""Judges each edit of a controller, by comparing the edited version with the version before it.

Each edit is judged by `judging.compare`, so a history never disagrees with `minesweep compare` on two versions.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from minesweep_cli.options import Options
from minesweep_cli.results.store import Store
from minesweep_cli.verdicts.pairs import Contender
from minesweep_cli.verdicts.ranking import Standing
from minesweep_cli.verdicts.report import Report
from minesweep_cli.verdicts.timing import Timing

if TYPE_CHECKING:
    from minesweep_cli.stats.sequential import Verdict


@dataclass(frozen=True, kw_only=True)
class Edit:
    """Holds what one edit changed, on the layouts that the versions before and after it have both finished.

    It holds no board, seed or path, so a report that hides those can show all of it.
    """

    before: str  # This is the label of the version before the edit.
    layout_count: int  # If this is 0, the two versions share no layout, and the figures below mean nothing.
    verdict: "Verdict"  # This judges the wins alone.
    difference: float  # This is the win rate after the edit, minus the win rate before it.
    interval: tuple[float, float]
    timing: Timing
    is_adjusted: bool  # The difference and the verdict have luck taken out.
    is_sequential: bool  # A sequential test once stopped these two versions, and so it judges them here too.


@dataclass(frozen=True, kw_only=True)
class Version:
    """Holds one version of a controller, and the edit that made it."""

    label: str
    is_current: bool
    has_loaded: bool
    edit: Edit | None  # This is None if the version did not load, or if no earlier version did.


@dataclass(frozen=True, kw_only=True)
class History:
    """Holds all the versions of one controller."""

    versions: tuple[Version, ...]  # The newest version comes first.
    subject: Version  # The report is about this version. It is the newest, unless `--controller` names another.


def histories_of(report: Report) -> list[History]:
    """Return the history of each controller of which the report has several versions.

    This reads the versions' games again, so the report's store must still be open. A report without `--history` has
    no earlier versions, and then nothing is read.
    """
    if not report.histories:
        return []
    store = report.source.store.already_checked()
    options = Options(adjust_luck=report.is_adjusted)
    shown = {row.number for row in report.standings}
    histories = []
    for rows in report.histories:
        versions = tuple(_version(store, row, rows[place + 1 :], options) for place, row in enumerate(rows))
        subject = next(version for version, row in zip(versions, rows, strict=True) if row.number in shown)
        histories.append(History(versions=versions, subject=subject))
    return histories


def _version(store: Store, row: Standing, earlier: Sequence[Standing], options: Options) -> Version:
    """Return a version with its edit. `earlier` holds the versions before it, the newest first."""
    has_loaded = not row.controller.load_error
    before = next((each for each in earlier if not each.controller.load_error), None)
    edit = _edit(store, before, row, options) if has_loaded and before else None
    return Version(label=row.controller.label, is_current=not row.controller.age, has_loaded=has_loaded, edit=edit)


def _edit(store: Store, before: Standing, after: Standing, options: Options) -> Edit:
    from minesweep_cli.verdicts.judging import compare  # A report without earlier versions never loads this.

    baseline = Contender(store, before.number, before.controller.label)
    candidate = Contender(store, after.number, after.controller.label)
    result = compare(baseline, candidate, options)
    return Edit(
        before=baseline.name,
        layout_count=result.paired.layout_count,
        verdict=result.verdict,
        difference=result.paired.difference,
        interval=result.paired.interval,
        timing=result.timing,
        is_adjusted=result.is_adjusted,
        is_sequential=result.margin is not None,
    )
