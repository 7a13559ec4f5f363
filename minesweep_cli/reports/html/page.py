"""Renders the templates of the HTML page, and escapes every value that goes into them."""

from base64 import b64encode
from functools import cache
from hashlib import sha256
from importlib.resources import files

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from minesweep_cli import __version__
from minesweep_cli.text import one_line

_MAX_TEXT_LENGTH = 300
# These files are joined into one script, in which each may use what the earlier ones define.
_SCRIPTS = ("tables.js", "board.js", "view.js", "picture.js", "pane.js", "player.js")


def render(template: str, **values: object) -> str:
    return _environment().get_template(template).render(values)


def clipped(text: str) -> str:
    """Shorten a long text, and end it with an ellipsis. A name or message from a stranger may have any length."""
    return text if len(text) <= _MAX_TEXT_LENGTH else text[: _MAX_TEXT_LENGTH - 1] + "…"


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader(__package__),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
        finalize=_without_control_characters,
    )
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    environment.filters["clipped"] = clipped
    style = _asset("page.css")
    script = "".join(map(_asset, _SCRIPTS))
    # This Content Security Policy allows only our own style and script. Even if some text were left unescaped, the
    # browser would run none of it and fetch nothing.
    policy = (
        f"default-src 'none'; style-src {_digest(style)}; script-src {_digest(script)}; "
        "img-src data:; base-uri 'none'; form-action 'none'"
    )
    environment.globals.update(style=Markup(style), script=Markup(script), policy=Markup(policy), version=__version__)
    return environment


def _without_control_characters(value: object) -> object:
    """Replace the control characters in a plain `str` with escapes, and return any other value unchanged.

    Our own HTML is not changed, because its type is `Markup`, a subclass of `str`.
    """
    return one_line(value) if type(value) is str else value


def _asset(name: str) -> str:
    return files(__package__).joinpath(name).read_text(encoding="utf-8")


def _digest(source: str) -> str:
    """Return the hash by which a Content Security Policy allows an inline style or script."""
    return f"'sha256-{b64encode(sha256(source.encode()).digest()).decode()}'"
