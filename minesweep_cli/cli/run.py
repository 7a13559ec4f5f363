"""Defines `minesweep run`, `minesweep tournament` and `minesweep check`, which play controllers."""

from typing import Any

import click

from minesweep_cli.cli.importing import quick_imports
from minesweep_cli.cli.main import GATE_FAILED, tell
from minesweep_cli.cli.options import Grouped, complete_controller, format_option, options_of
from minesweep_cli.options import only_given
from minesweep_cli.reports.formats import FORMATS
from minesweep_cli.text import printable


@click.command(cls=Grouped)
@click.argument("path", required=False, shell_complete=complete_controller)
@click.option(
    "--controller",
    "-c",
    metavar="PATH",
    shell_complete=complete_controller,
    help="Its folder, its file, or a bundled name such as champion.",
)
@format_option(*FORMATS)
@options_of("run")
def run(path: str | None, controller: str | None, format_name: str, **given: Any) -> None:
    """Play one controller, and list its first losses.

    PATH@REVISION takes it from git, and PATH:NAME=VALUE gives it a parameter.

    \b
    Example:
      minesweep run --controller mybot --layouts expert --games 100
    """
    with quick_imports():
        from minesweep_cli.cli.playing import play_and_report
        from minesweep_cli.runner.prepared import Purpose

    source = controller or path
    if not source or (controller and path):
        raise click.UsageError("Give one controller, as --controller PATH. `tournament` plays several.")
    play_and_report([source], only_given(given), format_name, Purpose())


@click.command(cls=Grouped)
@click.argument("paths", nargs=-1, metavar="[PATH]...", shell_complete=complete_controller)
@click.option("--controller", "-c", multiple=True, metavar="PATH", help="The same as a PATH.")
@format_option(*FORMATS)
@options_of("tournament")
def tournament(paths: tuple[str, ...], controller: tuple[str, ...], format_name: str, **given: Any) -> None:
    """Play controllers on the same layouts, and rank them.

    A PATH is a controller, a folder to search, or a bundled name. Without one, ./controllers plays, or else the
    bundled controllers.

    \b
    Example:
      minesweep tournament submissions single_point --layouts beginner
    """
    with quick_imports():
        from minesweep_cli.cli.playing import play_and_report
        from minesweep_cli.runner.prepared import Purpose

    play_and_report(paths + controller, only_given(given), format_name, Purpose(is_tournament=True))


@click.command(cls=Grouped)
@click.argument("path", type=click.Path(readable=False))
@options_of("check", default_suite="boards of five sizes")
def check(path: str, **given: Any) -> None:
    """Try a controller before handing it in.

    It plays up to three boards of each size in each suite. The exit status is 1 if a fault cost it a game, and 2 if it
    does not load.

    \b
    Example:
      minesweep check mybot --move-timeout 2
      minesweep check mybot --config course.yaml
    """
    from minesweep_cli.cli.playing import Notices, read_options
    from minesweep_cli.controllers.finding import Finder
    from minesweep_cli.runner.check import check_controller

    options = read_options(only_given(given))
    failed = False
    [controller] = click.get_current_context().with_resource(Finder(tell)).each([path])
    for finding in check_controller(controller, options, Notices()):
        click.echo(f"{'hint' if finding.hint else 'pass'}  {finding.topic}")
        for line in printable(finding.hint).splitlines():
            click.echo(f"      {line}")
        if finding.loses_games:
            failed = True
    if failed:
        click.get_current_context().exit(GATE_FAILED)
