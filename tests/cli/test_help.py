import os
import re

import click
import pytest

from minesweep_cli.cli.main import cli


def commands(command=cli):
    yield command
    if isinstance(command, click.Group):
        for name in command.list_commands(None):
            yield from commands(command.get_command(None, name))


def options_in(text):
    return re.findall(r"(?m)^  (?:-\w, )?(--[\w-]+)", text)


@pytest.mark.parametrize("command", list(commands()), ids=lambda command: command.name)
def test_every_help_has_an_example_that_fits_and_no_summary_is_cut(command):
    text = command.get_help(click.Context(command, info_name=command.name, terminal_width=78))
    assert re.search(r"Example:\n +minesweep ", text)
    assert max(map(len, text.splitlines())) <= 80
    assert not re.search(r"(?m)^  \w.*\w\.\.\.$", text.partition("Commands:")[2])


def test_the_top_help_lists_commands_in_the_order_of_use(minesweep):
    names = re.findall(r"(?m)^  (\w+)  ", minesweep("--help").stdout.partition("Commands:")[2])
    assert names[:4] == ["new", "run", "explain", "replay"] and names[-1] == "tileswap"
    assert names.index("collect") < names.index("tournament") < names.index("grade")


@pytest.mark.parametrize("name", ["run", "tournament", "compare"])
def test_the_first_screenful_of_help_has_what_a_newcomer_needs(minesweep, name):
    short, whole = minesweep(name, "-h").stdout, minesweep(name, "--help").stdout
    assert len(short.splitlines()) <= 24
    assert {"--layouts", "--games", "--out", "--format"} <= set(options_in(short))
    assert whole.startswith(short) and len(re.findall(r"(?m)^[A-Z][\w ]+:$", whole)) == 8
    listed = [param.opts[0] for param in cli.get_command(None, name).params if isinstance(param, click.Option)]
    assert set(listed) - {"-h"} <= set(options_in(whole))


@pytest.mark.parametrize(
    ("typed", "offered"), [("tou", "tournament"), ("run -c cha", "champion"), ("run --layouts ex", "expert")]
)
def test_shell_completion(minesweep, typed, offered):
    words = {"COMP_WORDS": f"minesweep {typed}", "COMP_CWORD": str(len(typed.split()))}
    done = minesweep(env=os.environ | words | {"_MINESWEEP_COMPLETE": "bash_complete"})
    assert done.stdout == f"plain,{offered}\n"
