"""Who may ask what, on every route."""

import re
import socket
from pathlib import Path

import pytest

import arena
from arena.api.queue import submit
from arena.api.submissions import Submission
from arena.serve.routes import Routes

pytestmark = pytest.mark.usefixtures("toys")
SECRET = "SOURCE_AND_LOG"
HIDDEN_SEED = "7654321"
NAME = '<img src=x onerror="alert(1)">'
CRASHER = f"""
    import os
    def act(seen, budget):
        budget.notes = {{"thought": "{SECRET}", "token": os.environ.get("ARENA_TOKEN")}}
        print("{SECRET}")
        raise ValueError("no \\x1b[31mluck\\x07")  # {SECRET}
"""


@pytest.fixture
def runs(write, cli):
    """One that has finished, with forfeits and an entry that is broken; and one that has not."""
    write("crasher.py", CRASHER)
    write("broken.py", f"{SECRET}(")
    sides = f"'{NAME}' = 'bid'\ncrasher = 'crasher.py'\nbroken = 'broken.py'"
    write("r.toml", f"game = 'duel'\non_fault = 'forfeit'\nseeds = '0:2'\n[sides]\n{sides}")
    finished = arena.tournament(roster="r.toml").run
    words = ("bid(pause=0.01)", "bid", "--game", "duel", "--seeds", f"{HIDDEN_SEED}:999999")
    return finished, cli("submit", "match", *words).stdout.strip()


def addresses(server, run):
    """Every route's method, with an address of that run for it."""
    page = server.ask(f"/runs/{run}").text
    side = re.findall(r"/sides/(\w+)", page)[-1]
    slot, seed = re.search(
        r"/games/(\d+)/(\d+)", server.ask(f"/runs/{run}/sides/{side}").text
    ).groups()
    values = {"run": run, "side": side, "slot": slot, "seed": seed, "action": "pause"}
    return [
        (method, route.path_format.format(**values))
        for route in Routes.all(object.__new__(Routes))
        for method in route.methods - {"HEAD"}
    ]


def test_nothing_is_read_or_changed_without_the_token_or_from_another_site(serve, runs, until):
    server = serve(ARENA_TOKEN="a-token-of-the-team")
    until(lambda: server.line(runs[1])["progress"])
    cookie = server.ask(f"/?token={server.token}", token=False).headers["set-cookie"]
    assert "HttpOnly" in cookie and server.token not in cookie
    cookie, own = cookie.partition(";")[0], server.url
    for method, path in addresses(server, runs[1]):
        body = "{}" if method == "POST" else None
        for headers in ({}, {"Authorization": "Bearer wrong"}, {"Cookie": f"{cookie}0"}):
            answer = server.ask(f"{path}?token=wrong", body, token=False, **headers)
            assert answer.status == 401 and runs[0] not in answer.text, path
        assert server.ask(path, body, Host="rebound.example").status == 403
        if method == "GET":
            assert server.ask(path, token=False, Cookie=cookie).status == 200, path
            continue
        assert server.ask(f"{path}?token={server.token}", body, token=False).status == 401
        for origin in ({}, {"Origin": "null"}, {"Origin": "http://127.0.0.1:1"}):
            assert server.ask(path, body, token=False, Cookie=cookie, **origin).status == 403
        assert server.ask(path, body, Origin="https://other.example").status == 403
    assert server.line(runs[1])["state"] == "running"
    paused = server.ask(f"/runs/{runs[1]}/pause", form={}, token=False, Cookie=cookie, Origin=own)
    assert paused.status == 303 and server.line(runs[1])["state"] == "paused"
    server.submit("match", "crasher.py", "bid", game="duel", on_fault="forfeit", seeds="5:2")
    until(lambda: server.line("latest")["state"] == "finished")
    server.stop()
    files = (each for each in Path().rglob("*") if each.is_file())
    assert not [each for each in files if server.token.encode() in each.read_bytes()]


@pytest.mark.slow
def test_the_public_may_read_results_and_no_log_source_or_unfinished_seed(serve, runs, until):
    server = serve("--public")
    until(lambda: server.line(runs[1])["progress"])
    seen = {True: "", False: ""}
    for run in runs:
        for method, path in addresses(server, run):
            answer = server.ask(path, "{}" if method == "POST" else None, token=False)
            is_of_games = run == runs[1] and re.search("/(sides|games)/", path)
            closed = 401 if method == "POST" or path == "/new" else 403 if is_of_games else 200
            assert answer.status == closed, path
            seen[False] += answer.text
            seen[True] += server.ask(path).text if method == "GET" else ""
    for text in (SECRET, HIDDEN_SEED, 'class="steering"'):
        assert text in seen[True] and text not in seen[False]
    assert "ValueError" in seen[False] and "&lt;img src=x" in seen[False]
    pages = "".join(re.findall("<!doctype html>.*?</html>", seen[True], re.DOTALL))
    assert not re.search("<img|[\x07\x1b]", pages)


def test_bad_requests_get_a_cause_and_limits_are_refused_at_once(serve, runs, cli, monkeypatch):
    server, run = serve(), runs[0]
    match = {"command": "match", "subjects": ["bid", "hill"]}
    for path, body, status, cause in [
        ("/api/queue", "{", 400, "not the JSON"),
        ("/api/queue", "x" * 300_000, 413, "256 kB"),
        ("/api/queue", {"command": "install"}, 400, "no command that makes a run"),
        ("/api/queue", {"command": "match"}, 400, "candidate and baseline"),
        ("/api/queue", match | {"options": {"timeout": "soon"}}, 400, "timeout cannot be"),
        ("/api/queue", match | {"options": {"sprrt": [0, 1]}}, 400, "'sprt'"),
        ("/api/queue", match | {"options": {"db": "other.db"}}, 400, "its own store"),
        ("/api/queue", match | {"owner": "a\nb"}, 400, "printable"),
        (f"/api/queue/{run}/pause", {}, 400, "not in the queue"),
        (f"/api/queue/{runs[1]}/explode", {}, 404, "actions"),
        ("/api/runs?limit=1001", None, 400, "1000"),
        ("/api/runs/nothing", None, 404, "no run"),
        (f"/runs/{run}/sides/nobody", None, 404, "no such side"),
        (f"/runs/{run}/sides/nobody?result=maybe", None, 400, "maybe"),
        (f"/runs/{run}/games/0/{10**30}", None, 404, "no such game"),
        (f"/runs/{run}/games/99/0", None, 404, "no such game"),
    ]:
        answer = server.ask(path, body)
        assert (answer.status, cause in answer.text) == (status, True), answer.text
    first = server.ask("/api/runs?limit=1").json()
    second = server.ask(f"/api/runs?limit=1&before={first['next']}").json()
    assert [it["runs"][0]["run"] for it in (second, first)] == list(runs) and not second["next"]
    taken = cli("serve", "--port", server.port, "--db", "other.db", status=2)
    assert "Cannot listen" in taken.stderr and not Path("other.db").exists()
    monkeypatch.setattr("arena.api.queue.MOST_QUEUED", 1)
    with pytest.raises(arena.InputError, match="queue is full"):
        submit(Submission(**match))


def test_behind_a_proxy_it_takes_that_name_and_no_short_token(serve, cli, monkeypatch):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    server = serve("--url", "https://arena.example/team", "--port", port)
    assert server.url == "https://arena.example/team"
    answer = server.ask(f"/?token={server.token}", token=False, Host="arena.example")
    assert "Secure" in answer.headers["set-cookie"] and 'href="./new"' in answer.text
    headers = {"Cookie": answer.headers["set-cookie"], "Origin": "https://arena.example"}
    assert "Choose a roster" in server.ask("/new", form={}, token=False, **headers).text
    monkeypatch.setenv("ARENA_TOKEN", "short")
    assert "at least 16" in cli("serve", "--url", "https://arena.example", status=2).stderr
