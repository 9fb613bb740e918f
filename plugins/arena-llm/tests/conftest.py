import contextlib
import json
import random
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest


def completion(text, finish="stop"):
    choice = {
        "index": 0,
        "message": {"role": "assistant", "content": text},
        "finish_reason": finish,
    }
    usage = {"prompt_tokens": 100, "completion_tokens": 20, "total_tokens": 120}
    return 200, {"choices": [choice], "usage": usage}


def legal_in(messages):
    [prompt] = [it["content"] for it in messages if "Legal moves:" in it["content"]]
    listed = prompt.partition("Legal moves:\n")[2].partition("\n\n")[0]
    return listed.split("\n" if "\n" in listed else ", ")


class Mock(ThreadingHTTPServer):
    """A chat server on the loopback address. What it answers depends on the request alone."""

    request_queue_size = 256

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.latency, self.trouble, self.garbage, self.down = 0.0, 0.0, 0.0, False
        self.requests, self.keys, self.billed, self.script = [], set(), 0, []
        self.delays = []  # of the next replies
        self.lock, self.chance = threading.Lock(), random.Random(0)

    def spec(self, model="first", more=""):
        prices = '{"input": 1000, "output": 5000}'  # so a reply costs 0.2
        return f'llm(model="{model}", base_url="{self.url}", prices={prices}{more})'

    def answer(self, request):
        messages = request["messages"]
        if self.script:
            step = self.script.pop(0) if self.script[1:] else self.script[0]
            return completion(step) if isinstance(step, str) else step
        if self.down or self.chance.random() < self.trouble:
            return self.chance.choice(
                [(429, {"error": {"message": "Slow down"}}), (500, "<html>"), (200, "{"), (0, "")]
            )
        own, legal = random.Random(json.dumps(request)), legal_in(messages)
        if own.random() < self.garbage:
            bad = [("Move: ", "length"), ("", "stop"), ("I resign.", "stop"), ("Move: z9", "stop")]
            return completion(*own.choice(bad))
        is_orderly = request["model"] == "first" or "first legal" in messages[0]["content"]
        return completion(
            f"Let me see.\n**Move:** `{legal[0] if is_orderly else own.choice(legal)}`"
        )


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle(self):
        with contextlib.suppress(ConnectionError, json.JSONDecodeError):
            super().handle()

    def do_POST(self):
        mock, request = (
            self.server,
            json.loads(self.rfile.read(int(self.headers["Content-Length"]))),
        )
        with mock.lock:
            status, body = mock.answer(request)
            mock.requests.append(request)
            mock.keys.add(self.headers["Authorization"])
            mock.billed += "usage" in body
            delay = mock.delays.pop(0) if mock.delays else mock.latency
        time.sleep(delay)
        if not status:
            self.close_connection = True
            return
        data = (body if isinstance(body, str) else json.dumps(body)).encode()
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", len(data))
        self.send_header("Retry-After", "0.05")
        self.end_headers()
        self.wfile.write(data)

    def log_message(self, *_):
        pass


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("ARENA_DB", "OPENAI_API_KEY", "OPENAI_BASE_URL"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")


@pytest.fixture
def mock():
    with Mock() as server:
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        yield server
        server.shutdown()
