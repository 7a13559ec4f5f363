"""Reads `minesweeper_controller.yaml`. It is no layout, but it is YAML as people type it, which is read here."""

import shlex
from pathlib import Path

from minesweep_cli.layouts.decoding import decode, read_bytes
from minesweep_cli.layouts.yaml_nodes import Scalar
from minesweep_cli.layouts.yaml_tree import parse
from minesweep_cli.layouts.yaml_values import Reader


def read_command(path: Path, protocol: int) -> tuple[str, ...]:
    reader = Reader(path.name)
    root = parse(decode(read_bytes(path), reader.where), reader.where)
    fields = reader.mapping(root, "the file", ("command", "protocol"))
    if "protocol" in fields and (wanted := reader.integer(fields["protocol"], "protocol", 1, 10**6)) > protocol:
        problem = f"it asks for protocol {wanted}, and this minesweep speaks {protocol}; upgrade minesweep"
        raise reader.error(fields["protocol"].line, problem)
    node = fields.get("command", Scalar(root.line, ""))
    if isinstance(node, Scalar):
        try:
            words = shlex.split(node.text.replace("\\", "/"))  # a path typed on Windows
        except ValueError:
            raise reader.error(node.line, "the command has an unclosed quote; close it") from None
    else:
        words = [reader.text(item, "a word of the command") for item in reader.sequence(node, "command")]
    if not words or not words[0] or any("\0" in word for word in words):
        raise reader.error(node.line, 'there is no command; add one, such as "command: node bot.js"')
    return tuple(words)
