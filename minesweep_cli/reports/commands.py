"""Builds the commands that reports suggest, such as the one that plays a lost game again."""

from pathlib import Path

from minesweep_cli.game.record import GameRecord
from minesweep_cli.options import TABLE, Effect, as_arguments, names_with
from minesweep_cli.results.setup import Setup
from minesweep_cli.text import as_an_argument, command_line, one_line
from minesweep_cli.verdicts.ranking import Standing
from minesweep_cli.verdicts.report import Report


def on_a_file(command: str, file: Path, *arguments: str) -> str:
    """Return a command that reads a results file, such as `minesweep explain FILE`."""
    return command_line(["minesweep", command, as_an_argument(str(file)), *arguments])


def replay_command(file: Path, setup: Setup, name: str, game: GameRecord, move: int | None = None) -> str:
    """Return the command that steps through a controller's stored game, from the start or from just before a move."""
    arguments = ["-c", name, "--layout", _layout_argument(game)]
    if setup.repeat > 1:
        arguments += ["--repeat", str(game.repeat)]
    if move:
        arguments += ["--move", str(move)]
    return on_a_file("replay", file, *arguments)


def can_be_rerun(report: Report, row: Standing) -> bool:
    """Tell whether a command can play a controller's games again. An earlier version's files are gone."""
    return not row.controller.age and report.setup.rerun_boards != "nowhere"


def rerun_command(report: Report, row: Standing, record: GameRecord) -> str:
    """Return the command that plays one game again, or "" if no such command can be given."""
    if not can_be_rerun(report, row):
        return ""
    setup = report.setup
    options = {**setup.rerun_options, **row.controller.raised_limits}
    if setup.rerun_boards == "file" or (report.source.path and _has_a_secret_seed(setup)):
        options = {name: value for name, value in options.items() if TABLE[name].effect is not Effect.LAYOUTS}
        options["layouts"] = [str(report.source.path)]
    words = ["minesweep", "run", "--controller", row.controller.source, *as_arguments(options)]
    return command_line([*words, "--only", _layout_argument(record)])


def command_for_faults(report: Report, row: Standing) -> str:
    """Return a command that shows in full why a controller failed.

    Return "" if the report hides its boards and paths, or if the command would have to name a secret seed.
    """
    if not report.source.has_boards:
        return ""
    if report.source.path:
        return on_a_file("report", report.source.path, "-c", row.controller.label)
    if row.controller.load_error:
        kept = names_with(Effect.LIMIT, Effect.RIGHT)
        options = {name: value for name, value in report.setup.rerun_options.items() if name in kept}
        return command_line(["minesweep", "run", "--controller", row.controller.source, *as_arguments(options)])
    if _has_a_secret_seed(report.setup):
        return ""
    played = [kind.first for kind in row.tally.faults.kinds if not kind.first.withdrawn]
    return rerun_command(report, row, min(played)) if played else ""


def _has_a_secret_seed(setup: Setup) -> bool:
    return setup.secrecy == "secret" and "seed" in setup.rerun_options


def _layout_argument(game: GameRecord) -> str:
    """Return the value of `--only` or `--layout` that selects this game's layout.

    The value is the layout's name. If that name cannot be printed as it is, or could be mistaken for a number such
    as `#3`, the value is the layout's number instead.
    """
    is_plain = game.layout_name == one_line(game.layout_name) and not game.layout_name.startswith("#")
    return game.layout_name if is_plain else f"#{game.layout_index + 1}"
