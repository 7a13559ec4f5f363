"""Defines the command `minesweep new`, which writes a simple controller for the user to start from."""

import shutil
from pathlib import Path
from typing import NamedTuple

import click

from minesweep_cli.cli.main import tell
from minesweep_cli.errors import InputError
from minesweep_cli.text import command_line

_FOLDER = Path(__file__).with_name("starters")  # This has a subfolder with the files of each language's starter.


class _Starter(NamedTuple):
    """Describes the starter bot in one language."""

    file_to_edit: str
    tool: str = ""  # The bot needs this program, to be built or to run.


_STARTERS = {
    "python": _Starter("minesweeper_controller.py"),
    "cpp": _Starter("bot.cpp", "c++"),
    "java": _Starter("Bot.java", "javac"),
    "rust": _Starter("bot.rs", "rustc"),
    "js": _Starter("bot.mjs", "node"),
}


@click.command()
@click.argument("name")
@click.option(
    "--language", type=click.Choice(list(_STARTERS), case_sensitive=False), default="python", help="[default: python]"
)
def new(name: str, language: str) -> None:
    """Write a starter controller in the new folder NAME.

    \b
    Example:
      minesweep new mybot
      minesweep new fastbot --language rust
    """
    folder = Path(name)
    starter = _STARTERS[language]
    try:
        if folder.exists() and (folder.is_file() or any(folder.iterdir())):
            raise InputError(f"{name}: exists already; choose another name")
        folder.mkdir(parents=True, exist_ok=True)
        for file in (_FOLDER / language).iterdir():
            if file.is_file():  # An installer may have added a folder of bytecode.
                shutil.copyfile(file, folder / file.name)
    except OSError as error:
        raise InputError(f"{name}: cannot be written ({error.strerror}); choose another place") from None
    tell(f"Wrote {folder / starter.file_to_edit}. Play it with:\n  minesweep run --controller {command_line([name])}")
    if starter.tool and not shutil.which(starter.tool):
        tell(f"{starter.tool} is not installed, and this bot needs it.")
