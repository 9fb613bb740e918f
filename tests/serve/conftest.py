import http.client
import json
import os
import subprocess
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlencode, urlsplit

import pytest


@dataclass
class Answer:
    status: int
    text: str
    headers: dict

    def json(self):
        return json.loads(self.text)


class Server:
    """A real `arena serve`, on the loopback address."""

    def __init__(self, cli, *words, **variables):
        words = ("--port", 0, *words) if "--port" not in words else words
        with Path("server.log").open("a") as log:
            self.process = subprocess.Popen(
                cli.command("serve", *words),
                stdout=subprocess.PIPE,
                stderr=log,
                text=True,
                env=os.environ | variables,
            )
        self.address = self.process.stdout.readline().strip()
        assert self.address.startswith("http"), Path("server.log").read_text()
        self.url, _, self.token = self.address.partition("/?token=")
        self.port = words[words.index("--port") + 1] or urlsplit(self.url).port

    def ask(self, path, body=None, *, form=None, token=True, **headers):
        headers = {name.replace("_", "-"): value for name, value in headers.items()}
        headers |= {"Authorization": f"Bearer {self.token}"} if token else {}
        data = urlencode(form) if form is not None else body
        data = json.dumps(data) if isinstance(data, dict) else data
        connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=120)
        try:
            connection.request("GET" if data is None else "POST", path, data, headers)
            response = connection.getresponse()
            found = {name.lower(): value for name, value in response.getheaders()}
            return Answer(response.status, response.read().decode(), found)
        finally:
            connection.close()

    def submit(self, command, *subjects, priority=None, **options):
        body = {"command": command, "subjects": subjects, "options": options, "priority": priority}
        answer = self.ask("/api/queue", body)
        assert answer.status == 201, answer.text
        return answer.json()["run"]

    def line(self, run):
        return self.ask(f"/api/queue/{run}").json()

    def stop(self, kill=False):
        self.process.kill() if kill else self.process.terminate()
        self.process.communicate()


@pytest.fixture
def serve(cli, monkeypatch, home):
    for name in ("ARENA_SERVER", "ARENA_TOKEN", "ARENA_OWNER"):
        monkeypatch.delenv(name, raising=False)
    servers = []

    def serve(*words, **variables):
        servers.append(Server(cli, *words, **variables))
        return servers[-1]

    yield serve
    for server in servers:
        if server.process.returncode is None:
            server.stop()
    assert "Traceback" not in ((home / "server.log").read_text() if servers else "")
