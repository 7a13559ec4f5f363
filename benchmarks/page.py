"""The results page of 200 controllers and a million games, in Chromium."""

import os
import shutil
import time
from collections.abc import Iterator
from pathlib import Path

from harness import Figure, large_results_file, minesweep
from selenium import webdriver

from minesweep_cli.reports.formats.html import MAX_BYTES

PAINTED = "requestAnimationFrame(() => requestAnimationFrame(arguments[0]))"


def chromium() -> webdriver.Chrome:
    options = webdriver.ChromeOptions()
    options.binary_location = shutil.which("chromium") or ""
    for flag in [
        "--headless",
        "--disable-background-networking",
        "--hide-scrollbars",
        *["--no-sandbox"] * (not os.geteuid()),
    ]:
        options.add_argument(flag)
    return webdriver.Chrome(options, webdriver.ChromeService(shutil.which("chromedriver")))


def measure(folder: Path) -> Iterator[Figure]:
    file = large_results_file(folder)
    for more in ((), ("--per-game",)):
        written = minesweep("report", file, "--format", "html", *more, folder=folder)
        size = (folder / "page.html").write_bytes(written.report.encode())
        with chromium() as browser:
            browser.get("about:blank")
            began = time.perf_counter()
            browser.get((folder / "page.html").as_uri())
            browser.execute_async_script(PAINTED)
            seconds = time.perf_counter() - began
        measured = f"opens in {seconds:.2f} s; {size / 1e6:.1f} MB, written in {written.seconds:.1f} s"
        what = "the page" + ", with `--per-game`" * bool(more)
        yield Figure(what, measured, "under 2 s; 10 MB", seconds < 2 and size <= MAX_BYTES)
