"""Runs the main jobs with the Arena that is installed beside this Python, and with no compiler.

Usage: python smoke.py
It is the test of each wheel, so it needs nothing but the wheel.
"""

import json
import os
import subprocess
import sys
import tempfile
import urllib.request
from pathlib import Path

# Every platform must play the same games. Fused multiply-adds, for one, would change these.
MEAN_SCORES = {"candidate": 256514.0, "baseline": 99176.25}


def arena(*words):
    environment = os.environ | {"PATH": str(Path(sys.executable).parent)}
    done = subprocess.run(["arena", *words], env=environment, capture_output=True, text=True)
    assert done.returncode == 0, f"arena {words}\n{done.stdout}{done.stderr}"
    return done.stdout


def play_matches():
    assert "(compiled)" in arena("--version")
    result = json.loads(arena("match", "fair_d2", "lowest", "--json"))
    assert {side: result[side]["mean_score"] for side in MEAN_SCORES} == MEAN_SCORES, result
    arena("match", "expectimax(depth=1, leaf=ntuple)", "lowest")
    arena("match", "afterstate(depth=1)", "lowest", "--luck")
    assert "portable" in arena("drop7", "inspect", "--games", "2")


def install_a_plugin():
    arena("new-plugin", "mine")
    arena("install", "./mine")
    arena("check", "mine")
    arena("match", "mine", "random")
    arena("uninstall", "mine")


def export_a_leaderboard():
    arena("leaderboard", "-o", "board.html")
    assert "fair_d2" in Path("board.html").read_text(encoding="utf-8")


def serve_a_queued_run():
    words = [Path(sys.executable).with_name("arena"), "serve", "--port", "0"]
    with subprocess.Popen(words, stdout=subprocess.PIPE, text=True) as server:
        try:
            address = server.stdout.readline().strip()
            arena("submit", "--server", address, "--wait", "match", "fair_d1", "centre")
            with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(address) as page:
                assert "fair_d1 vs centre" in page.read().decode()
        finally:
            server.terminate()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        play_matches()
        install_a_plugin()
        export_a_leaderboard()
        serve_a_queued_run()
