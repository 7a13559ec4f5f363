"""These tests cover `--allow-network` and `--max-ignored`, which serve controllers that ask a remote model."""

import socket
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from helpers import easy_suite, needs_sandbox, outcomes


class Model(BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_response(200)
        self.end_headers()
        self.wfile.write(b"0")

    def log_message(self, *_):
        pass


@pytest.fixture
def port():
    with HTTPServer(("127.0.0.1", 0), Model) as server:
        threading.Thread(target=server.serve_forever, args=(0.05,)).start()
        yield server.server_port
        server.shutdown()


@needs_sandbox
@pytest.mark.parametrize("host", ["127.0.0.1", "localhost"])
def test_a_confined_controller_reaches_a_server_only_when_allowed(minesweep, port, host):
    asking = f"int(urlopen('http://{host}:{port}', timeout=9).read())"
    minesweep.bot("bot", f"from urllib.request import urlopen\ndef reveal(mines):\n    return False, 0, {asking}")
    command = ("run", "bot", "--layouts", easy_suite(minesweep, 1), "--per-game")
    refused, allowed = minesweep.json(*command), minesweep.json(*command, "--allow-network", "--out", "r.db")
    assert (outcomes(refused), refused["allow_network"]) == (["crash"], False)
    assert (outcomes(allowed), allowed["allow_network"]) == (["won"], True)
    assert "--allow-network" in minesweep("report", "r.db").stdout
    assert "--allow-network differs" in minesweep(*command, "--out", "r.db", "--resume", status=2).stderr


@needs_sandbox
@pytest.mark.parametrize(
    "attempt",
    [
        "socket.socket(socket.AF_UNIX).connect('{folder}/s')",
        "socket.socket().bind(('127.0.0.1', 0))",
        "socket.socket().listen()",
        "open('{folder}/easy.yaml')",
        "os.fork()",
    ],
)
def test_every_other_guard_stays(minesweep, attempt):
    attempt = attempt.format(folder=minesweep.folder)
    minesweep.bot("bot", f"import os, socket\ndef reveal(mines):\n    {attempt}\n    return False, 0, 0")
    with socket.socket(socket.AF_UNIX) as server:
        server.bind(f"{minesweep.folder}/s")
        server.listen()
        report = minesweep.json("run", "bot", "--layouts", easy_suite(minesweep, 1), "--per-game", "--allow-network")
    assert report["games"][0]["reason"].startswith(("PermissionError", "OSError: [Errno 38]"))


def test_it_is_refused_on_a_cluster(minesweep):
    assert "scheduler" in minesweep("run", "exact", "--allow-network", "--cluster", "local", status=2).stderr


def test_max_ignored_ends_a_game_after_that_many_calls(minesweep):
    minesweep.bot("bot", "def reveal(mines):\n    print('asked')\n    return False, 4, 4")
    done = minesweep("run", "bot", "--games", 1, "--max-ignored", 3, "--verbose", "--out", "r.db")
    assert done.stderr.partition("bot: stalled")[0].count("asked") == 3 and "--max-ignored 3" in done.stdout
    report = minesweep.json("run", "bot", "--games", 2, "--out", "r.db", "--update", "--per-game")
    assert [(game["outcome"], game["ignored"]) for game in report["games"]] == [("stalled", 3)] * 2
    minesweep("run", "bot", "--max-ignored", 0, status=2)
