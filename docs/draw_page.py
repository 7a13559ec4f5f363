"""Draws the picture of the results page from a real run: `python docs/draw_page.py`. It needs Chromium."""

import subprocess
import sys
import tempfile
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parent.parent / "benchmarks"))
from page import chromium

command = ["tournament", "single_point", "exact", "champion", "--layouts", "beginner", "--games", "3000"]
A_BLUNDER = """[...document.querySelectorAll('#replays tbody tr')]
    .find(row => row.textContent.includes('1-2 pattern')).querySelector('a').click()"""

with tempfile.TemporaryDirectory() as folder, chromium() as browser:
    page = Path(folder, "page.html")
    page.write_bytes(subprocess.check_output([sys.executable, "-m", "minesweep_cli", *command, "--format", "html"]))
    screen = {"width": 1180, "height": 1220, "deviceScaleFactor": 1, "mobile": False}
    browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", screen)
    browser.get(page.as_uri())
    browser.execute_script(A_BLUNDER)
    browser.refresh()
    browser.execute_script("document.querySelector('.deciding').click(); document.activeElement.blur(); scrollTo(0, 0)")
    browser.save_screenshot(str(Path(__file__).with_name("page.png")))
