"""Draws the README's picture from a real run: `python docs/draw_leaderboard.py`."""

import io
import os
import re
import subprocess
import sys
from pathlib import Path

from rich.console import Console
from rich.text import Text

env = {**os.environ, "FORCE_COLOR": "1", "COLUMNS": "80", "TERM": "xterm"}
shown = subprocess.check_output([sys.executable, "-m", "minesweep_cli", "tournament"], env=env, encoding="utf-8")
console = Console(record=True, width=80, file=io.StringIO())
console.print(Text.from_ansi(shown))
picture = console.export_svg(title="minesweep tournament", unique_id="leaderboard")
offline = re.sub(r"@font-face \{.*?\}", "", picture, flags=re.DOTALL)
Path(__file__).with_name("leaderboard.svg").write_text(offline, encoding="utf-8")
