"""Defines the `minesweep` command, which finds the subcommand to run and turns errors into exit statuses."""

import errno
import importlib
import io
import os
import shutil
import signal
import sys
import traceback
from typing import Any

import click

from minesweep_cli import __version__
from minesweep_cli.cli.importing import quick_imports
from minesweep_cli.errors import InputError, RunnerError
from minesweep_cli.kernel import kernel
from minesweep_cli.text import printable, wrapped

GATE_FAILED = 1
BAD_INPUT = 2
RUNNER_FAULT = 3
INTERRUPTED = 130
CLOSED_PIPE = 141

# This maps each command to the module of this package that defines it, as a function with the command's name. A module
# is imported only when one of its commands is used. The help lists the commands in this order, which is that of use.
_COMMANDS = {
    "new": "new",
    "run": "run",
    "explain": "explain",
    "replay": "replay",
    "compare": "compare",
    "check": "run",
    "collect": "collect",
    "tournament": "run",
    "report": "results",
    "grade": "grade",
    "merge": "results",
    "layouts": "layouts",
    "analyze": "analyze",
    "tileswap": "tileswap",
}


def tell(message: str) -> None:
    """Print a message to standard error. Standard output is reserved for the report."""
    click.echo(as_shown(message), err=True)


def as_shown(message: str) -> str:
    """Return a message as standard error gets it: without control characters, and wrapped if that is a terminal."""
    text = printable(message)
    if sys.stderr.isatty():
        return wrapped(text, shutil.get_terminal_size().columns, indent="  ")
    return text


def _is_a_closed_pipe(error: Exception) -> bool:
    """Tell whether an error means that our standard output is a pipe whose reader has closed it."""
    if isinstance(error, BrokenPipeError):
        return True
    # Windows reports a closed pipe as an invalid argument.
    is_invalid = isinstance(error, OSError) and error.errno == errno.EINVAL and not error.filename
    return sys.platform == "win32" and is_invalid and not sys.stdout.isatty()


class _Commands(click.Group):
    """Imports a subcommand only when it is used, and turns its errors into messages and exit statuses."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _COMMANDS:
            return None
        with quick_imports():
            module = importlib.import_module(f"minesweep_cli.cli.{_COMMANDS[cmd_name]}")
        command: click.Command = getattr(module, cmd_name)
        return command

    def invoke(self, ctx: click.Context) -> Any:
        try:
            try:
                return super().invoke(ctx)
            finally:
                sys.stdout.flush()
        except (click.ClickException, click.exceptions.Exit):
            raise
        except (KeyboardInterrupt, click.Abort):
            ctx.exit(INTERRUPTED)
        except InputError as error:
            tell(f"Error: {error}")
            ctx.exit(BAD_INPUT)
        except (RunnerError, OSError) as error:
            if _is_a_closed_pipe(error):  # This happens after `| head`. We say nothing, and exit as SIGPIPE would.
                os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
                ctx.exit(CLOSED_PIPE)
            tell(f"The runner failed: {error}")
            ctx.exit(RUNNER_FAULT)
        except Exception as error:
            if isinstance(error, UnicodeEncodeError) and error.encoding == sys.getfilesystemencoding() != "utf-8":
                tell(f"Error: {error.object}: this locale has no letters for that file's name; set PYTHONUTF8=1")
                ctx.exit(BAD_INPUT)
            tell(f"{traceback.format_exc()}The runner failed. This is a bug in minesweep, not in a bot.")
            ctx.exit(RUNNER_FAULT)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(
    __version__, message=f"minesweep, version %(version)s ({'compiled' if kernel else 'Python'} solver)"
)
def cli() -> None:
    """Play Minesweeper bots on the same layouts, and rank them.

    \b
    Example:
      minesweep new mybot
      minesweep run --controller mybot
    """


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            # Files and pipes get UTF-8 on every platform; an old terminal gets escapes, not a crash.
            stream.reconfigure(encoding=None if stream.isatty() else "utf-8", errors="backslashreplace")
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:  # CI and job queues stop a run with SIGTERM.
        signal.signal(signal.SIGTERM, lambda *_: signal.raise_signal(signal.SIGINT))
    cli(prog_name="minesweep", obj="main")
