"""Reads manifests.

A manifest is a `minesweeper_controller.yaml`. It names a command that plays, or points to another controller's file.
"""

import os
import shlex
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from minesweep_cli.controllers.interfaces import COMMAND, interface_of, main_files_among
from minesweep_cli.controllers.spec import PROTOCOL_VERSION
from minesweep_cli.errors import InputError
from minesweep_cli.parsing.decoding import decode, read_bytes
from minesweep_cli.text import quoted

if TYPE_CHECKING:  # The YAML reader is slow to import, and most controllers have no manifest.
    from minesweep_cli.parsing.yaml_tree import Node
    from minesweep_cli.parsing.yaml_values import Reader

_MANIFEST_KEYS = ("command", "build", "protocol", "parameters", "name", "file", "problem")
_MAX_BUILD_COMMANDS = 10
_MAX_TEXT = 1000  # A manifest's name and its problem are cut to this many characters.
# The manifest that `collect` writes may point to a submission's own manifest. A chain of this many manifests is assumed
# to be a cycle.
_MAX_MANIFESTS = 4


class Manifest(NamedTuple):
    """The content of a `minesweeper_controller.yaml`. A controller without such a file has these defaults."""

    command: tuple[str, ...] = ()
    parameters: list[str] | None = None  # These are the names of the command's parameters, if the manifest lists them.
    name: str = ""  # Reports show this name in place of the folder's.
    file: Path | None = None  # This is the main file of the controller to which the manifest points.
    problem: str = ""  # This says why there is nothing to play.
    build: tuple[str, ...] = ()  # A shell runs each of these commands in turn, before `command` plays.


class Followed(NamedTuple):
    """The result of following a chain of manifests, each of which points to the next file.

    `file` is the main file at the end of the chain, and `manifest` holds the settings that the manifests give it.
    """

    file: Path
    manifest: Manifest


def followed(file: Path) -> Followed:
    """Follow the manifests that point to other files, from `file` to the file that plays.

    The first name that a manifest states is kept. A faulty manifest raises no error, but gives a `problem`, so that one
    broken submission does not stop a tournament.
    """
    name = ""
    for _ in range(_MAX_MANIFESTS):
        if not os.path.isfile(file):
            problem = "it is not an ordinary file; replace it with the file itself"
            return Followed(file, Manifest(name=name, problem=problem))
        try:
            manifest = _read_manifest(file) if interface_of(file) == COMMAND else Manifest()
        except InputError as error:
            return Followed(file, Manifest(name=name, problem=str(error)))
        name = name or manifest.name
        if not manifest.file:
            return Followed(file, manifest._replace(name=name))
        file = manifest.file
    problem = "its manifests name one another; let one name the controller's file"
    return Followed(file, Manifest(name=name, problem=problem))


def speaks_for_its_folder(file: Path) -> bool:
    """Tell whether a file is a manifest that has no `command`.

    Such a manifest decides which controller plays for its folder, and any other controller in the folder is ignored.
    """
    if file.name.lower() not in COMMAND.files or not os.path.isfile(file):
        return False
    try:
        return not _read_manifest(file).command
    except InputError:
        return False


def _read_manifest(path: Path) -> Manifest:
    """Read a manifest. Raise InputError, with the line, if it is faulty."""
    from minesweep_cli.parsing.yaml_tree import Scalar, parse
    from minesweep_cli.parsing.yaml_values import Reader

    reader = Reader(path.name)
    root = parse(decode(read_bytes(path), reader.where), reader.where)
    fields = reader.mapping(root, "the file", _MANIFEST_KEYS)
    if "protocol" in fields:
        _check_protocol(fields["protocol"], reader)
    name = _optional_text(fields, "name", reader)
    problem = _optional_text(fields, "problem", reader)
    if "file" in fields and "command" in fields:
        raise reader.error(fields["file"].line, "file and command each say what plays; keep one")
    if "file" in fields and "build" in fields:
        raise reader.error(fields["build"].line, "build needs a command in place of file, to say what plays")
    if problem:
        return Manifest(name=name, problem=problem)
    if "file" in fields:
        return Manifest(name=name, file=_named_file(path, fields["file"], reader))
    if name and "command" not in fields and "build" not in fields:
        # A manifest that only states a name gives that name to the controller beside it.
        neighbours = [each for each in os.listdir(path.parent) if each.lower() not in COMMAND.files]
        if beside := main_files_among(path.parent, neighbours):
            return Manifest(name=name, file=beside[0])
    command = _command(fields.get("command", Scalar(root.line, "")), reader)
    parameters = None
    if "parameters" in fields:
        parameters = [reader.text(each, "a parameter") for each in reader.sequence(fields["parameters"], "parameters")]
    build = _build(fields["build"], reader) if "build" in fields else ()
    return Manifest(command, parameters, name, build=build)


def _check_protocol(node: "Node", reader: "Reader") -> None:
    """Raise InputError if a manifest asks for a newer line protocol than this release speaks."""
    wanted = reader.integer(node, "protocol", 1, 10**6)
    if wanted > PROTOCOL_VERSION:
        problem = f"it asks for protocol {wanted}, and this minesweep speaks {PROTOCOL_VERSION}; upgrade minesweep"
        raise reader.error(node.line, problem)


def _optional_text(fields: Mapping[str, "Node"], key: str, reader: "Reader") -> str:
    if key not in fields:
        return ""
    return reader.text(fields[key], key).strip()[:_MAX_TEXT]


def _named_file(manifest: Path, node: "Node", reader: "Reader") -> Path:
    """Return the main file that a manifest's `file` names, which must lie in or below the manifest's folder.

    A Python file may have any name. If that name is no other interface's, the file plays as a native controller.
    """
    typed = reader.text(node, "file").replace("\\", "/").replace("\0", "")
    file = Path(os.path.abspath(manifest.parent / typed))
    home = os.path.realpath(manifest.parent)
    # The file's folder becomes readable in the sandbox, so that folder must not be a rival's either.
    if not all(Path(os.path.realpath(each)).is_relative_to(home) for each in (file, file.parent)):
        raise reader.error(node.line, f"the file {quoted(typed)} is outside this folder; name one in it")
    can_play = interface_of(file) is not None or file.suffix.lower() == ".py"
    if not os.path.isfile(file) or not can_play or file == manifest:
        raise reader.error(node.line, f"{quoted(typed)} is no controller's file; name one such as src/MyAI.py")
    return file


def _build(node: "Node", reader: "Reader") -> tuple[str, ...]:
    """Return the commands of a manifest's `build`, which is either one command or a list of them."""
    from minesweep_cli.parsing.yaml_tree import Scalar

    items = [node] if isinstance(node, Scalar) else reader.sequence(node, "build")
    if len(items) > _MAX_BUILD_COMMANDS:
        raise reader.error(node.line, f"build has over {_MAX_BUILD_COMMANDS} commands; put some into a script")
    commands = []
    for item in items:
        command = reader.text(item, "a command of build").strip()
        if command.startswith("-") or "\0" in command:
            advice = 'write each as one text, such as "build: cc -o bot bot.c"'
            raise reader.error(item.line, f"{quoted(command)} is no command; {advice}")
        if command:
            commands.append(command)
    return tuple(commands)


def _command(node: "Node", reader: "Reader") -> tuple[str, ...]:
    """Return the words of a manifest's `command`, which is either one string or a list of words."""
    from minesweep_cli.parsing.yaml_tree import Scalar

    if isinstance(node, Scalar):
        try:
            words = shlex.split(node.text.replace("\\", "/"))  # A backslash is part of a Windows path, not an escape.
        except ValueError:
            raise reader.error(node.line, "the command has an unclosed quote; close it") from None
    else:
        words = [reader.text(item, "a word of the command") for item in reader.sequence(node, "command")]
    if not words or not words[0] or any("\0" in word for word in words):
        raise reader.error(node.line, 'there is no command; add one, such as "command: node bot.js"')
    return tuple(words)
