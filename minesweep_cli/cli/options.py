"""The options that several commands share."""

from collections.abc import Callable, Iterable
from glob import escape, glob
from pathlib import Path
from typing import Any, TypeVar

import click

from minesweep_cli import bundled
from minesweep_cli.layouts.formats import BOARD_FORMATS
from minesweep_cli.reports.formats import FORMATS

Command = TypeVar("Command", bound=Callable[..., Any])

RESULTS_FILE = click.Path(readable=False, path_type=Path)


# The headings of `--help`. An option that none of them names comes first.
_GROUPS = {
    "Which games": "--layouts --board-format --games --seed --first-click --bot-seed --repeat --only",
    "Verdict and gates": "--sequential --margin --adjust-luck --min-win-rate --max-blunders --max-slowdown "
    "--allow-incomplete --allow-new",
    "The report": "--format --per-game --per-suite --history --hide-boards --show-boards --each --verbose",
    "The results file": "--out --update --retry-faults --ignore-env --resume --overwrite",
    "Limits": "--move-timeout --game-timeout --load-timeout --memory --max-ignored --no-withdrawal",
    "The sandbox": "--isolation --fresh-process --allow-read --env --allow-network",
    "Cores and machines": "--jobs --shard --cluster",
}


class Grouped(click.Command):
    """Its help lists the options by what they are for."""

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        options = [param for param in self.get_params(ctx) if isinstance(param, click.Option)]
        records = {option.opts[0]: record for option in options if (record := option.get_help_record(ctx))}
        groups = {
            title: [records.pop(name) for name in names.split() if name in records] for title, names in _GROUPS.items()
        }
        for title, rows in {"Options": list(records.values()), **groups}.items():
            if rows:
                with formatter.section(title):
                    formatter.write_dl(rows, col_max=24)


def _all_of(*options: Callable[[Command], Command]) -> Callable[[Command], Command]:
    def decorate(command: Command) -> Command:
        for option in reversed(options):
            command = option(command)
        return command

    return decorate


class Number(click.FloatRange):
    """A range that refuses NaN, which passes every comparison."""

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        number = super().convert(value, param, ctx)
        if number != number:
            self.fail(f"{value} is not a number.", param, ctx)
        return number


class _Seed(click.ParamType):  # type: ignore[type-arg,unused-ignore]
    name = "seed"

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> int | str:
        return "random" if str(value).lower() == "random" else int(click.INT.convert(value, param, ctx))


def seed_option(help_text: str, **more: Any) -> Callable[[Command], Command]:
    return click.option("--seed", type=_Seed(), metavar="N|random", help=help_text, **more)


def _completing(bundle: Callable[[], Iterable[str]]) -> Callable[[click.Context, click.Parameter, str], list[Any]]:
    """Shell completion for a path or a bundled name."""

    def complete(ctx: click.Context, param: click.Parameter, typed: str) -> list[Any]:
        from click.shell_completion import CompletionItem

        if names := [name for name in bundle() if name.startswith(typed)]:
            return [CompletionItem(name) for name in dict.fromkeys(names + sorted(glob(escape(typed) + "*")))]
        return [CompletionItem(typed, type="file")]

    return complete


complete_controller, complete_suite = _completing(bundled.controllers), _completing(bundled.suites)


def format_option(*formats: str) -> Callable[[Command], Command]:
    return click.option(
        "--format",
        "format_name",
        type=click.Choice(formats),
        default="table",
        help="How to print the report.",
    )


def gates(command: Command) -> Command:
    return _all_of(
        click.option(
            "--min-win-rate", type=Number(0, 1), metavar="RATE", help="Exit with status 1 below this, such as 0.9."
        ),
        click.option("--adjust-luck", is_flag=True, help="Judge by win rates with the luck of guesses taken out."),
        click.option("--allow-incomplete", is_flag=True, help="Let gates judge unfinished results."),
    )(command)


def reporting(command: Command) -> Command:
    return _all_of(
        format_option(*FORMATS),
        click.option("--per-game", is_flag=True, help="List every game too."),
        click.option("--per-suite", is_flag=True, help="In CSV, a row for each controller and suite."),
        click.option("--history", is_flag=True, help="Show earlier versions of controllers too."),
        boards_options,
        gates,
        click.option(
            "--max-blunders", type=click.IntRange(min=0), metavar="N", help="Exit with status 1 past N blunders."
        ),
    )(command)


def boards_options(command: Command) -> Command:
    return _all_of(
        click.option("--hide-boards", is_flag=True, help="Leave out mines, seeds, paths and bots' output."),
        click.option("--show-boards", is_flag=True, help="Keep private boards in a report that is for handing out."),
    )(command)


def board_format_option(command: Command) -> Command:
    help_text = "Read layout files as this, whatever they look like."
    return click.option("--board-format", type=click.Choice(BOARD_FORMATS), help=help_text)(command)


def ignore_env_option(command: Command) -> Command:
    help_text = "Accept that this --env value differs from the stored one."
    return click.option("--ignore-env", multiple=True, metavar="NAME", help=help_text)(command)


def limits(command: Command) -> Command:
    option = click.option
    return _all_of(
        option(
            "--isolation",
            type=click.Choice(["sandbox", "process", "none"]),
            help="Where controllers run; none is for debuggers.  [default: sandbox, where there is one]",
        ),
        option("--move-timeout", type=float, metavar="SECONDS", help="For one answer.  [default: 10]"),
        option("--game-timeout", type=float, metavar="SECONDS", help="For a game's answers.  [default: 60]"),
        option("--load-timeout", type=float, metavar="SECONDS", help="For getting ready.  [default: 30]"),
        option("--memory", metavar="SIZE", help="For a controller's process.  [default: 2GiB]"),
        option("--max-ignored", type=int, metavar="N", help="Ignored moves in a row.  [default: 1000]"),
        option("--allow-network", is_flag=True, help="Let confined controllers open IP connections."),
        option("--allow-read", multiple=True, type=click.Path(), help="Let confined controllers read this too."),
        option("--env", multiple=True, metavar="NAME", help="Pass this variable to confined controllers."),
    )(command)


def playing(default_suite: str = bundled.DEFAULT_SUITE) -> Callable[[Command], Command]:
    """An option that is left out is None, and takes its default from `runner.options.Options`."""
    option = click.option
    return _all_of(
        option(
            "--layouts",
            multiple=True,
            metavar="SUITE",
            shell_complete=complete_suite,
            help=f"A file, a folder or a bundled name; repeatable.  [default: {default_suite}]",
        ),
        board_format_option,
        option("--games", type=int, metavar="N", help="The first N layouts of each --layouts."),
        seed_option("Draw other boards, where a suite has a seed; random is secret."),
        option(
            "--first-click",
            type=click.Choice(["safe", "opening", "any"]),
            help="What generated boards keep clear.  [default: the suite's; with a CS171 agent, opening]",
        ),
        option("--bot-seed", type=int, metavar="N", help="Seed the controllers' randomness.  [default: 0]"),
        option("--repeat", type=int, metavar="N", help="Play each layout N times."),
        option("--only", metavar="LAYOUT", help="Play one layout, as the whole run would."),
        option("--jobs", "-j", type=int, metavar="N", help="Games at a time.  [default: all cores]"),
        option("--shard", metavar="I/N", help="Play part I of N; `merge` joins their results."),
        option("--cluster", metavar="ADDRESS", help="Play on a Dask cluster: tcp://HOST:PORT, or local."),
        limits,
        option("--fresh-process", is_flag=True, help="Give every game a new process."),
        option("--no-withdrawal", is_flag=True, help="Play on even where a controller only times out."),
        option("--out", type=click.Path(readable=False), metavar="FILE", help="Keep every game in this results file."),
        option("--resume", is_flag=True, help="Finish the same run in --out."),
        option("--update", is_flag=True, help="Add to --out: new controllers, versions or layouts."),
        option("--retry-faults", is_flag=True, help="With --update: play timeouts and crashes again."),
        ignore_env_option,
        option("--overwrite", is_flag=True, help="Replace --out if it is a results file."),
        option("--verbose", "-v", is_flag=True, help="Show what controllers print."),
    )
