"""Makes click options from the table in `minesweep_cli.options`, and defines a few more that commands share."""

from collections.abc import Callable, Iterable
from glob import escape, glob
from pathlib import Path
from types import NoneType, UnionType
from typing import Any, TypeVar, get_args

import click
from click.core import ParameterSource

from minesweep_cli import bundled
from minesweep_cli.options import TABLE, Group, Row, Size, parse_size, spelled
from minesweep_cli.text import flag

Command = TypeVar("Command", bound=Callable[..., Any])

_COMMON_ONLY = "minesweep.common_only"  # This key of a context's `meta` is set by `-h`.
RESULTS_FILE = click.Path(readable=False, path_type=Path)
# The parameters within each of these groups are alternatives, so a typed one replaces any other that `--config` sets.
_ALTERNATIVES = (
    ("resume", "update", "overwrite"),
    ("hide_boards", "show_boards"),
    ("per_game", "per_suite"),
    ("gradebook", "format_name"),
    ("controller", "each", "path", "paths"),
)


class Grouped(click.Command):
    """A click command that takes `--config`, and whose `--help` groups the options under headings.

    `-h` shows only the first group, which holds the common options.
    """

    def __init__(self, *args: Any, **keywords: Any) -> None:
        super().__init__(*args, **keywords)
        help_text = "Show the common options. --help shows all."
        click.help_option("-h", "short_help", help=help_text, callback=_show_common_options)(self)

    def invoke(self, ctx: click.Context) -> Any:
        if path := ctx.params["config"]:
            ctx.params |= _from_config(path, ctx)
        return super().invoke(ctx)

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        options = [param for param in self.get_params(ctx) if isinstance(param, click.Option)]
        for group in [Group.COMMON] if ctx.meta.get(_COMMON_ONLY) else Group:
            in_group = [option for option in options if _group_of(option) is group]
            records = [record for option in in_group if (record := option.get_help_record(ctx))]
            if records:
                with formatter.section(group.value):
                    formatter.write_dl(records, col_max=24)


def _show_common_options(ctx: click.Context, param: click.Parameter, is_given: bool) -> None:
    if is_given and not ctx.resilient_parsing:
        ctx.meta[_COMMON_ONLY] = True
        click.echo(ctx.get_help())
        ctx.exit()


def _group_of(option: click.Option) -> Group:
    return TABLE[option.name].group if option.name in TABLE else Group.COMMON


def was_typed(name: str) -> bool:
    """Tell whether the user typed the current command's option or argument of this name on the command line."""
    return click.get_current_context().get_parameter_source(name) is ParameterSource.COMMANDLINE


def _from_config(path: str, ctx: click.Context) -> dict[str, Any]:
    """Return the command's parameters that the file of `--config` sets, and that no typed option replaces."""
    from minesweep_cli.config import read_config  # A command without a file is spared this import.

    values = read_config(path, ctx.command.name or "")
    format_name = values.pop("format", None)
    for param in ctx.command.params:
        if param.name == "format_name" and isinstance(param.type, click.Choice) and format_name in param.type.choices:
            values["format_name"] = format_name
    for group in _ALTERNATIVES:
        if any(map(was_typed, group)):
            values = {name: value for name, value in values.items() if name not in group}
    return {name: value for name, value in values.items() if not was_typed(name)}


def options_of(command_name: str, default_suite: str = bundled.DEFAULT_SUITE) -> Callable[[Command], Command]:
    """Return a decorator that adds to a click command every option that `TABLE` lists for `command_name`."""

    def decorate(command: Command) -> Command:
        for name, row in reversed(TABLE.items()):
            if command_name in row.commands and not row.is_config_only:
                command = table_option(name, default_suite)(command)
        return command

    return decorate


def table_option(name: str, default_suite: str = bundled.DEFAULT_SUITE) -> Callable[[Command], Command]:
    """Return the `click.option` decorator for the option that has this name in `TABLE`.

    The click option is given no default, so that the function `only_given` can tell whether the user gave a value.
    """
    row = TABLE[name]
    spellings = [flag(name), row.short] if row.short else [flag(name)]
    if row.type is bool:
        return click.option(*spellings, is_flag=True, help=row.help)
    help_text = row.help.format(default_suite=default_suite)
    if row.default not in (None, ()):
        help_text += f"  [default: {spelled(name, row.default)}]"
    return click.option(
        *spellings,
        type=_click_type(name, row),
        multiple=row.default == (),
        metavar=row.metavar,
        help=help_text,
        shell_complete=complete_suite if name == "layouts" else None,
    )


def _click_type(name: str, row: Row) -> Any:
    if row.choices:
        return click.Choice(row.choices)
    if name == "seed":
        return _Seed()
    if row.type is Size:
        return parse_size
    if row.is_path:
        return click.Path(readable=False)
    if isinstance(row.type, UnionType):
        return next(each for each in get_args(row.type) if each is not NoneType)
    return str if row.default == () else row.type


class _Seed(click.ParamType):  # type: ignore[type-arg,unused-ignore]
    """Parses the value of `--seed`, which is a whole number or the word `random`."""

    name = "seed"

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> int | str:
        return "random" if str(value).lower() == "random" else int(click.INT.convert(value, param, ctx))


def seed_option(help_text: str, **more: Any) -> Callable[[Command], Command]:
    return click.option("--seed", type=_Seed(), metavar="N|random", help=help_text, **more)


def format_option(*formats: str) -> Callable[[Command], Command]:
    help_text = f"Print as {', '.join(formats[:-1])} or {formats[-1]}."
    choice = click.Choice(formats)
    return click.option("--format", "format_name", type=choice, default="table", metavar="NAME", help=help_text)


def board_format_option(command: Command) -> Command:
    return table_option("board_format")(command)


def _completing(bundled_names: Callable[[], Iterable[str]]) -> Callable[..., list[Any]]:
    """Return the shell completion for a value that is a path or a bundled name."""

    def complete(ctx: click.Context, param: click.Parameter, start: str) -> list[Any]:
        from click.shell_completion import CompletionItem

        names = [name for name in bundled_names() if name.startswith(start)]
        if not names:
            return [CompletionItem(start, type="file")]
        paths = sorted(glob(escape(start) + "*"))
        return [CompletionItem(each) for each in dict.fromkeys(names + paths)]

    return complete


complete_controller = _completing(bundled.controllers)
complete_suite = _completing(bundled.suites)
