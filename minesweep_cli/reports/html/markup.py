"""Small pieces of HTML, and the document around them."""

import html
from base64 import b64encode
from collections.abc import Collection, Iterable, Iterator, Sequence
from hashlib import sha256
from importlib.resources import files
from typing import TextIO

from minesweep_cli import __version__
from minesweep_cli.text import one_line

_LONGEST_QUOTE = 300


def escape(text: str) -> str:
    """Safe between tags and in a quoted attribute."""
    return html.escape(one_line(text))


def clipped(text: str) -> str:
    """For a stranger's text that the page repeats, or that may be of any length."""
    return text if len(text) <= _LONGEST_QUOTE else text[: _LONGEST_QUOTE - 1] + "…"


def element(tag: str, text: str, kind: str = "") -> str:
    return f'<{tag} class="{kind}">{escape(text)}</{tag}>' if kind else f"<{tag}>{escape(text)}</{tag}>"


def note(text: str) -> str:
    return element("p", text, "note")


def table(headings: Sequence[str], rows: Iterable[Sequence[str]], left: Collection[int]) -> Iterator[str]:
    """A row at a time. The columns in `left` hold words, the others figures."""

    def line(tag: str, cells: Sequence[str]) -> str:
        return f"<tr>{''.join(element(tag, cell, 'words' if at in left else '') for at, cell in enumerate(cells))}</tr>"

    yield f'<div class="scroll"><table><thead>{line("th", headings)}</thead><tbody>'
    for row in rows:
        yield line("td", row)
    yield "</tbody></table></div>"


def write_page(out: TextIO, title: str, subtitle: str, sections: dict[str, Iterable[str]]) -> None:
    """`sections` has each one's markup under its heading, and is written as it comes."""
    style, script = _asset("page.css"), _asset("replay.js")
    # Should an escape ever be missed, the browser still runs nothing of a stranger's and fetches nothing.
    policy = (
        f"default-src 'none'; style-src {_digest(style)}; script-src {_digest(script)}; "
        "img-src data:; base-uri 'none'; form-action 'none'"
    )
    anchors = {heading: heading.lower().replace(" ", "-") for heading in sections}
    links = " ".join(f'<a href="#{anchor}">{heading}</a>' for heading, anchor in anchors.items())
    out.write(
        '<!DOCTYPE html>\n<html lang="en">\n<head>\n<meta charset="utf-8">\n'
        f'<meta http-equiv="Content-Security-Policy" content="{policy}">\n'
        '<meta name="viewport" content="width=device-width, initial-scale=1">\n'
        '<link rel="icon" href="data:,">\n'  # or a served page would ask for /favicon.ico
        f"{element('title', title)}\n<style>{style}</style>\n</head>\n<body>\n"
        f"<header>{element('h1', title)}{note(subtitle)}<nav>{links}</nav></header>\n<main>\n"
    )
    for heading, parts in sections.items():
        out.write(f'<section id="{anchors[heading]}"><h2>{heading}</h2>\n')
        out.writelines(part + "\n" for part in parts)
        out.write("</section>\n")
    out.write(f"</main>\n<footer>minesweep {__version__}</footer>\n<script>{script}</script>\n</body>\n</html>\n")


def _asset(name: str) -> str:
    return files("minesweep_cli.reports.html").joinpath(name).read_text(encoding="utf-8")


def _digest(source: str) -> str:
    return f"'sha256-{b64encode(sha256(source.encode()).digest()).decode()}'"
