"""All that a program may rely on, found by using the installed minesweep.

At a release, `python tests/surface.py > tests/data/surface-COMMIT.json`, run with that commit installed, records it.
"""

import inspect
import json
import subprocess
import sys
import tempfile
from pathlib import Path
from pkgutil import resolve_name

import click

from minesweep_cli.cli.main import cli

MODULES = ("minesweep_cli", "minesweep_cli.api", "minesweep_cli.solver")
OTHER_NAMES = ("minesweep_cli.tileswap.puzzle:Puzzle", "minesweep_cli.tileswap.puzzle:PuzzleError")
RUN = "tournament random_pick exact --layouts beginner --layouts expert --games 6 --isolation process --out r.db"
COMPARE = "compare r.db r.db --controller random_pick --controller exact"
JSON_REPORTS = {
    "report": "report r.db --per-game",
    "compare": COMPARE,
    "explain": "explain r.db",
    "analyze": "analyze position.txt --mines 1",
    "layouts check": "layouts check stuck.yaml",
    "tileswap solve": "tileswap solve tiles.txt",
}
CSV_REPORTS = {"report": "report r.db", "report --per-game": "report r.db --per-game", "compare": COMPARE}


def commands(command=cli, words="minesweep"):
    yield words
    for param in command.params:
        if isinstance(param, click.Argument):
            yield f"{words} <{[each for each in command.params if isinstance(each, click.Argument)].index(param)}>"
            continue
        for spelling in param.opts:
            yield f"{words} {spelling}" + " VALUE" * (not param.is_flag) + " ..." * param.multiple
        yield from (f"{words} {param.opts[0]}={choice}" for choice in getattr(param.type, "choices", ()))
    if isinstance(command, click.Group):
        for name in command.list_commands(None):
            yield from commands(command.get_command(None, name), f"{words} {name}")


def python_names():
    exported = [f"{module}:{name}" for module in MODULES for name in resolve_name(module).__all__]
    for name in (*exported, *OTHER_NAMES):
        yield name
        thing = resolve_name(name)
        if inspect.isfunction(thing):
            yield from parameters(name, thing)
        elif inspect.isclass(thing):
            yield from (f"{name} is a {base.__name__}" for base in thing.__mro__[1:])
            for member in vars(thing):
                if member == "__init__" or not member.startswith("_"):
                    yield f"{name}.{member}"
                    if callable(method := getattr(thing, member)):
                        yield from parameters(f"{name}.{member}", method)
    for made in (resolve_name("minesweep_cli:Grid")(1, 1, 0), resolve_name("minesweep_cli:Cell")(0)):
        yield from (f"a {type(made).__name__} has {field}" for field in vars(made) if not field.startswith("_"))


def parameters(name, function):
    for place, each in enumerate(inspect.signature(function).parameters.values()):
        where = place if each.kind is each.POSITIONAL_OR_KEYWORD else "keyword"
        yield f"{name}({where}: {each.name}{'' if each.default is each.empty else '='})"


def fields(value, path):
    if isinstance(value, list):
        for item in value:
            yield from fields(item, path + "[]")
    elif isinstance(value, dict):
        for key, item in value.items():
            yield f"{path}.{key}"
            if key not in ("outcomes", "causes"):  # their keys depend on the games
                yield from fields(item, f"{path}.{key}")


def surface(folder):
    def printed(command):
        words = [sys.executable, "-P", "-m", "minesweep_cli", *command.split()]
        return subprocess.run(words, cwd=folder, capture_output=True, encoding="utf-8", check=True).stdout

    (folder / "position.txt").write_text("1?\n??\n")
    (folder / "stuck.yaml").write_text("{start: [0, 1], grid: ['*..']}")
    (folder / "tiles.txt").write_text("1 1\n2 2\n")
    printed(RUN)
    reports = {name: json.loads(printed(f"{command} --format json")) for name, command in JSON_REPORTS.items()}
    return {
        "commands": list(commands()),
        "python": list(python_names()),
        "json": sorted({field for name, report in reports.items() for field in fields(report, name)}),
        "csv": {name: printed(f"{command} --format csv").splitlines()[0] for name, command in CSV_REPORTS.items()},
    }


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        print(json.dumps(surface(Path(scratch)), indent=1))
