"""Writes a string as a YAML value, for the layout files and manifests that we produce."""

import math
import re

import yaml

_NEEDS_NO_QUOTES = re.compile(r"[A-Za-z][A-Za-z0-9_.-]*")
# Other YAML readers take these words for booleans or null, unless they are quoted.
_KEYWORDS = {"y", "n", "yes", "no", "on", "off", "true", "false", "null"}
_SURROGATE = re.compile("[\ud800-\udfff]")


def yaml_text(text: str) -> str:
    """Return the text as a YAML scalar on one line, in double quotes unless it is a simple word."""
    if _NEEDS_NO_QUOTES.fullmatch(text) and text.lower() not in _KEYWORDS:
        return text
    text = without_surrogates(text)
    # With `allow_unicode`, PyYAML would leave invisible characters, such as a no-break space, unescaped.
    dumped = yaml.safe_dump(text, default_style='"', allow_unicode=text.isprintable(), width=math.inf)
    return dumped.removesuffix("\n")


def without_surrogates(text: str) -> str:
    """Replace each lone surrogate, which YAML cannot hold, with U+FFFD.

    Python puts surrogates into a file's name for the bytes that are not valid UTF-8.
    """
    return _SURROGATE.sub("\ufffd", text)
