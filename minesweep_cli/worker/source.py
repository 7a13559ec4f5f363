"""A controller's Python file: compiled once, run as often as a fresh module is needed."""

import codecs
import os
import re
import sys
from types import ModuleType


class Source:
    def __init__(self, path: str) -> None:
        self.path = path
        self._name = os.path.splitext(os.path.basename(path))[0]
        with open(path, "rb") as file:
            self._code = compile(_decode(file.read()), path, "exec", dont_inherit=True)

    def run(self) -> ModuleType:
        module = ModuleType(self._name)
        module.__file__ = self.path
        sys.modules[self._name] = module  # dataclasses and pickle look a class's module up there
        exec(self._code, vars(module))
        return module


def _decode(data: bytes) -> str:
    """More lenient than Python: PowerShell saves UTF-16, and old editors leave comments in a code page."""
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return data.decode("utf-16")
    try:
        return data.decode("utf-8-sig")
    except UnicodeDecodeError:
        declared = re.match(rb"(?:.*\n)?[ \t]*#.*coding[:=][ \t]*([-\w.]+)", data)
        return data.decode(declared[1].decode() if declared else "cp1252", "replace")
