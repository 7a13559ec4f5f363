"""Defines the values that pass from the step that prepares a run to the step that plays it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from minesweep_cli import bundled
from minesweep_cli.controllers.identity import EditWatch
from minesweep_cli.controllers.spec import ControllerSpec
from minesweep_cli.layouts.plan import Plan
from minesweep_cli.layouts.selection import Selection
from minesweep_cli.options import Options
from minesweep_cli.referee.settings import Settings
from minesweep_cli.results.lock import LockedFile
from minesweep_cli.results.setup import Setup
from minesweep_cli.results.store import Store
from minesweep_cli.verdicts.pairs import Contender


class Purpose(NamedTuple):
    """Holds the settings that depend on which command asks for a run.

    The runs of the commands `run`, `tournament`, `compare` and `check` differ only in these fields.
    """

    is_tournament: bool = False  # A tournament goes on without a controller that does not load.
    gives_marks: bool = False  # The report is a grade, which needs the sandbox and boards that no one can look up.
    needs_boards: bool = False  # The report reads the mines and the moves of single games.
    # `check` plays only a few boards of each size. It also finishes the test for state that outlives a game, even if a
    # new process for each game would cost less.
    is_check: bool = False
    default_suite: str = bundled.DEFAULT_SUITE  # This suite is played if no layouts are named or stored.
    rival: Contender | None = None  # The run's only controller is compared with this rival's stored games.
    rival_is_baseline: bool = True


class ResultsFiles(NamedTuple):
    """Holds the results files that a run reads. They are open for reading while the run is prepared."""

    continued: Store | None  # `--update` or `--resume` adds to this file.
    named: Store | None  # `--layouts` names this file, and so stands for its layouts.
    rival: Store | None  # This file holds the games with which the run is compared.

    @property
    def all(self) -> list[Store]:
        return [store for store in self if store]


class Entrant(NamedTuple):
    """Holds a controller that the command names, with its number in the run and the count of its stored games."""

    number: int  # This is its place in `Setup.controllers`.
    controller: ControllerSpec
    watch: EditWatch
    stored_games: int  # The results file has this many of its games, and keeps them.
    must_load: bool  # This is false if it has nothing left to play, and needs no rehearsal.


@dataclass(frozen=True, kw_only=True)
class PreparedRun:
    """Holds a run that has passed every check. So far, no file has been changed and no controller's code has run."""

    options: Options
    purpose: Purpose
    settings: Settings
    selection: Selection
    plan: Plan
    setup: Setup
    entrants: Sequence[Entrant]
    file: LockedFile | None  # This is the file of `--out`.
    continues_the_file: bool
    # For each controller's number, this SQL condition picks the stored games that are deleted and played again.
    dropped: Mapping[int, str]
    notices: Sequence[str]  # The user should read these before the first game.
