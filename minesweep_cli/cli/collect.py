"""Defines `minesweep collect`, which turns a download of submissions into a folder that a tournament can play."""

import sys
from pathlib import Path

import click

from minesweep_cli.cli.main import GATE_FAILED, tell
from minesweep_cli.cli.options import format_option
from minesweep_cli.errors import InputError

_PATH = click.Path(readable=False, path_type=Path)


@click.command()
@click.argument("downloads", nargs=-1, required=True, type=_PATH, metavar="DOWNLOAD...")
@click.option("--into", required=True, type=_PATH, metavar="FOLDER", help="Where each person gets a folder.")
@click.option("--encoding", metavar="NAME", help="The encoding of file names in old zips, such as cp949.")
@format_option("table", "json")
def collect(downloads: tuple[Path, ...], into: Path, encoding: str | None, format_name: str) -> None:
    """Unpack submissions into a folder for each person.

    A DOWNLOAD is a zip or a folder from Canvas, Moodle, Gradescope, Blackboard or Brightspace, or one with a folder
    or an archive for each person. Each person's latest work plays. The exit status is 1 if anyone has nothing playable.

    \b
    Example:
      minesweep collect submissions.zip --into class
    """
    from minesweep_cli.reports.formats import json
    from minesweep_cli.reports.terminal import submissions
    from minesweep_cli.submissions import collecting

    try:
        # A trial decoding checks the name. `codecs.lookup` would also accept codecs such as rot13 and hex.
        b"\xff".decode(encoding or "ascii", "replace")
    except (LookupError, ValueError):
        raise InputError(
            f"--encoding {encoding}: no such encoding of text; give one such as cp949, cp932 or gbk"
        ) from None
    rows = collecting.collect(downloads, into, encoding, tell)
    write = json.submissions if format_name == "json" else submissions.write_table
    write(rows, sys.stdout)
    if any(row.problem for row in rows):
        click.get_current_context().exit(GATE_FAILED)
