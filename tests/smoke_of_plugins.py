"""Plays each plugin and a Dask cluster once, with the libraries that this Python finds."""

import contextlib
import os
import subprocess
import sys
import tempfile
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import distributed
from smoke import arena
from stable_baselines3 import PPO

GAMES = {
    "chess": ["random", "mcts(simulations=2)", "--max-moves", "6"],
    "gymnasium:CartPole-v1": ["random", "sb3:model.zip"],
    "openspiel:tic_tac_toe": ["random", "openspiel_mcts(simulations=5)"],
    "pettingzoo:classic/rps-v2": ["random", "--field", "self"],
    "textarena:Nim-v0": ["a=first.py", "b=first.py"],
    "kuhn": ["random", "kuhn_bettor"],
    "referee:python referee.py": ["a=bot:python -c 1", "b=bot:python -c 2"],
}


def play_each_plugin():
    PPO("MlpPolicy", "CartPole-v1").save("model")
    Path("referee.py").write_text("""print('{"ranks": [0, 1]}')""")
    Path("first.py").write_text("def act(view): return '[0 1]'")
    for game, words in GAMES.items():
        assert "COMPLETE" in arena("tournament", *words, "--game", game, "--cohort", "probe:2")


class Chat(BaseHTTPRequestHandler):
    def do_POST(self):
        self.rfile.read(int(self.headers["Content-Length"]))
        self.send_response(200)
        self.end_headers()
        self.wfile.write(b'{"choices": [{"message": {"content": "Move: 0"}}]}')


def play_a_language_model():
    with ThreadingHTTPServer(("127.0.0.1", 0), Chat) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        spec = f'llm(model="m", base_url="http://127.0.0.1:{server.server_port}")'
        words = ["--game", "gymnasium:CartPole-v1", "--cohort", "probe:2"]
        assert "COMPLETE" in arena("tournament", spec, *words)
        server.shutdown()


def play_on_a_cluster():
    scheduler = distributed.LocalCluster(
        n_workers=0, host="127.0.0.1", protocol="tcp", dashboard_address=None
    )
    address, quiet = scheduler.scheduler_address, subprocess.DEVNULL
    words = [sys.executable, "-m", "dask", "worker", address, "--host", "127.0.0.1", "--no-nanny"]
    words += ["--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
    with (
        contextlib.closing(scheduler),
        subprocess.Popen(words, stdout=quiet, stderr=quiet) as worker,
    ):
        try:
            arena("match", "fair_d1", "lowest", "--cluster", address)
        finally:
            worker.kill()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        play_each_plugin()
        play_a_language_model()
        play_on_a_cluster()
