"""Renders a template, in which every value stays text."""

from base64 import b64encode
from functools import cache
from hashlib import sha256
from importlib.resources import files

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from minesweep_cli import __version__
from minesweep_cli.text import one_line

_LONGEST_QUOTE = 300


def render(template: str, **values: object) -> str:
    return _environment().get_template(template).render(values)


def clipped(text: str) -> str:
    """For a stranger's text, which may be of any length."""
    return text if len(text) <= _LONGEST_QUOTE else text[: _LONGEST_QUOTE - 1] + "…"


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader(__package__),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
        finalize=lambda value: one_line(value) if type(value) is str else value,
    )
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    environment.filters["clipped"] = clipped
    style, script = _asset("page.css"), "".join(map(_asset, ("tables.js", "board.js", "player.js")))
    # Should an escape ever be missed, the browser still runs nothing of a stranger's and fetches nothing.
    policy = (
        f"default-src 'none'; style-src {_digest(style)}; script-src {_digest(script)}; "
        "img-src data:; base-uri 'none'; form-action 'none'"
    )
    environment.globals.update(style=Markup(style), script=Markup(script), policy=Markup(policy), version=__version__)
    return environment


def _asset(name: str) -> str:
    return files(__package__).joinpath(name).read_text(encoding="utf-8")


def _digest(source: str) -> str:
    return f"'sha256-{b64encode(sha256(source.encode()).digest()).decode()}'"
