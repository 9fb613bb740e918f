"""The queue, through the commands and a real server."""

import json
import random
import shutil
import subprocess
import time
from pathlib import Path

import pytest

import arena

pytestmark = pytest.mark.usefixtures("toys")
DICE = ("--game", "dice")
ENDLESS = (*DICE, "--seeds", "0:1000000")
STUDY = """
    hypothesis = "More is better."
    game = "dice"
    baseline = "bid(pause=0.004)"
    candidates = ["bid(level=1, pause=0.004)", "bid(level=2, pause=0.004)"]
    stages = [{cohort = "tune:150", select = "mean"}, {seeds = "0:300", sprt = [0, 1]}]
"""


def states(cli):
    return {each["run"]: each["state"] for each in cli.json("runs")["runs"]}


@pytest.mark.slow
def test_a_queued_run_plays_what_was_submitted_though_its_files_change(cli, serve, write, games):
    write("bot.py", "def act(seen):\n    return 2")
    words = ("match", "bot.py", "bid", *DICE, "--seeds", "0:40")
    direct = cli.json(*words, "--db", "direct.db")
    done = cli("submit", "--owner", "ann", *words, "-o", "report.json")
    assert done.stdout == f"{direct['run']}\n" and "No server is playing" in done.stderr
    [line] = cli.json("queue")["queue"]
    assert (line["state"], line["owner"], line["priority"]) == ("queued", "ann", 0)
    write("bot.py", "broken(")
    server = serve()
    while server.line(direct["run"])["state"] != "finished":
        time.sleep(0.05)
    assert games() == games(db="direct.db")
    shown = cli.json("show", direct["run"])
    assert shown["delta"] == direct["delta"] and shown["verdict"] == "pass"
    assert server.ask(f"/api/runs/{direct['run']}").json() == shown
    assert json.loads(Path("report.json").read_text()) == shown
    assert "Another server" in cli("serve", "--port", 0, status=2).stderr


def test_a_policy_that_a_copy_would_change_plays_where_it_lies(cli, serve, write):
    write("level.txt", "2")
    write("bot.py", "import glob\ndef act(seen):\n    return len(glob.glob('*.txt')) * 2")
    serve()
    done = cli("submit", "match", "bot.py", "bid", *DICE, "--wait", "--json")
    assert "plays where it lies" in done.stderr
    assert json.loads(done.stdout)["candidate"]["mean_score"] > 1.5


@pytest.mark.slow
def test_runs_are_steered_from_another_machine_and_bad_input_is_refused_at_once(
    cli, serve, until, monkeypatch, tmp_path_factory
):
    server = serve("--workers", 1)
    monkeypatch.chdir(tmp_path_factory.mktemp("elsewhere"))
    monkeypatch.setenv("ARENA_SERVER", server.url)
    assert "token" in cli("queue", status=2).stderr
    monkeypatch.setenv("ARENA_TOKEN", server.token)
    for words, cause in {
        ("bdi", "bid"): "Did you mean 'bid'",
        ("bid", "bid", "--workers", 2): "server's workers",
        ("bid", "bid", "--priority", 5000): "priority",
    }.items():
        assert cause in cli("submit", "match", *words, *DICE, status=2).stderr
    low = cli("submit", "match", "bid(pause=0.01)", "bid(pause=0.02)", *ENDLESS).stdout.strip()
    until(lambda: server.line(low)["estimate"])
    high = server.submit("tournament", "bid(pause=0.03)", game="dice", seeds="0:99999", priority=1)
    until(lambda: [server.line(it)["state"] for it in (low, high)] == ["queued", "running"])
    cli("queue", "priority", high, -1)
    until(lambda: [server.line(it)["state"] for it in (low, high)] == ["running", "queued"])
    assert "is paused" in cli("queue", "pause", low).stdout
    until(lambda: server.line(high)["state"] == "running")
    assert (
        "Verdict: FAIL" in cli("submit", "--wait", "match", "bid", "hill", *DICE, status=1).stdout
    )
    cli("queue", "cancel", high)
    assert [it["run"] for it in cli.json("queue")["queue"]] == [low]
    assert "nothing to steer" in cli("queue", "pause", "latest", status=2).stderr
    cli("queue", "resume", low)
    until(lambda: server.line(low)["state"] == "running")
    assert not list(Path().iterdir())


@pytest.mark.slow
def test_a_run_that_cannot_start_is_shown_with_its_error_and_the_queue_goes_on(cli, serve, write):
    write("bot.py", "def act(seen):\n    return 2")
    broken = cli("submit", "--priority", 5, "match", "bot.py", "bid", *DICE).stdout.strip()
    shutil.move("arena.db.frozen", "aside")
    Path("bot.py").unlink()
    server = serve()
    cli("submit", "--wait", "match", "hill", "bid", *DICE)
    [line] = cli.json("queue")["queue"]
    assert (line["run"], line["state"], line["verdict"]) == (broken, "failed", "unfinished")
    assert (
        "bot.py has changed or gone" in line["error"]
        and "has changed or gone" in server.ask("/").text
    )
    shutil.move("aside", "arena.db.frozen")
    cli("queue", "resume", broken)
    while (line := server.line(broken))["state"] != "finished":
        time.sleep(0.05)
    assert line["verdict"] == "pass"


def test_runs_tells_running_from_abandoned(cli, until):
    process = cli.start("match", "bid(pause=0.01)", "bid", *ENDLESS)
    until(lambda: Path("arena.db").exists() and [*states(cli).values()] == ["running"])
    process.kill()
    process.communicate()
    assert [*states(cli).values()] == ["abandoned"] and "abandoned" in cli("runs").stdout


@pytest.mark.slow
def test_a_watched_roster_is_played_again_when_it_changes(cli, serve, write, until):
    roster = 'game = "dice"\noutput = "site/"\n[sides]\nfirst = "bid"\n'
    write("r.toml", roster)
    server = serve()
    first = cli("submit", "tournament", "--roster", "r.toml", "--watch").stdout.strip()
    until(lambda: server.line(first)["state"] == "watching")
    write("r.toml", "sides = [")
    until(lambda: "r.toml" in (server.line(first)["error"] or ""))
    write("r.toml", f'{roster}second = "hill"')
    until(Path("site/side-second.html").exists)
    until(lambda: [it["state"] for it in cli.json("queue")["queue"]] == ["watching"])
    assert server.line(first)["state"] == "finished"
    cli("queue", "cancel", "latest")
    write("r.toml", f'{roster}third = "hill"')
    time.sleep(3)
    assert len(states(cli)) == 2 and cli.json("queue")["queue"] == []


@pytest.mark.slow
def test_five_runs_outlive_kills_of_their_server_and_of_its_worker(
    cli, serve, dask, write, games, until
):
    write("study.toml", STUDY)
    slow = [f"bid(level={level}, pause=0.008)" for level in range(8)]
    commands = [
        (1, "study", "run", "study.toml"),
        (1, "match", *slow[:2], *DICE, "--seeds", "1000:300"),
        (0, "match", *slow[3:1:-1], "--game", "duel", "--sprt", "0,30", "--seeds", "2000:400"),
        (0, "tournament", *slow[4:7], *DICE, "--seeds", "3000:300", "--halving"),
        (0, "tournament", *slow[6:], *DICE, "--seeds", "4000:300"),
    ]
    runs = [cli("submit", "--priority", *each).stdout.strip() for each in commands]
    cluster, chance = dask(workers=0), random.Random(26)
    server, worker = serve("--cluster", until(cluster.address)), cluster.add_worker(machine="far")

    def machines():
        return {row["machine"] for run in runs for row in arena.export(run)}

    def unfinished():
        return [each for each in arena.runs().runs if each.verdict == "unfinished"]

    until(lambda: "far" in machines())
    for kill in range(6):
        assert unfinished() or kill > 2
        time.sleep(chance.uniform(0.3, 2))
        if kill == 1:
            worker.kill()
            time.sleep(2)
        server.stop(kill=True)
        server = serve("--cluster", cluster.address(), "--port", server.port)
    until(lambda: not cli.json("queue")["queue"], seconds=180)
    assert len(machines()) == 2 and arena.verify().passed
    for run, (_, *words) in zip(runs, commands, strict=True):
        queued = arena.show(run)
        direct = cli.json(*words, "--db", "direct.db", status={"fail": 1}.get(queued.verdict, 0))
        assert (direct["run"], direct["verdict"]) == (run, queued.verdict)
        assert games(run) == games(run, db="direct.db")


@pytest.mark.slow
def test_equal_runs_get_equal_shares_however_long_their_games_are(cli, serve, until):
    def seconds(run):
        return sum(row["seconds"] for row in arena.export(run))

    words = [("tournament", f"bid(pause={it})", *ENDLESS) for it in (0.002, 0.03, 0.5)]
    runs = [cli("submit", *each).stdout.strip() for each in words]
    last = cli("submit", "--priority", -1, "tournament", "bid(pause=0.01)", *ENDLESS).stdout.strip()
    serve("--workers", 2)
    until(lambda: time.sleep(1) or seconds(runs[2]) > 16, seconds=120)
    shares = list(map(seconds, runs))
    assert max(shares) < 1.2 * min(shares) and seconds(last) == 0


@pytest.mark.slow
def test_a_tuning_and_a_ladder_are_queued_too(cli, serve, write):
    write(
        "bot.py",
        "class Bot:\n def __init__(self, x=1.0): self.x = x\n def act(self, _): return self.x",
    )
    spec = 'python(target="bot.py:Bot", args={"x": 1.0})'
    words = ("tune", spec, *DICE, "--generations", 2, "--population", 4, "--games", 2)
    direct = cli.json(*words, "--db", "direct.db")
    run = cli("submit", *words, "--name", "best").stdout.strip()
    write("bot.py", "def Bot(x): raise ValueError")
    server = serve()
    assert (
        "Budget ladder"
        in cli("submit", "--wait", "ladder", "hill", "bid", *DICE, "--work", 9).stdout
    )
    while (line := server.line(run))["state"] in ("queued", "running"):
        time.sleep(0.05)
    assert line["error"] is None and arena.show(run).spec == direct["spec"]
    assert not arena.match("best", "bid", game="dice").failures


@pytest.mark.slow
def test_the_queue_fetches_a_branch_and_follows_it(cli, serve, clone, write, until):
    clone.bidding(0, 1)
    subprocess.run(["git", "clone", "--quiet", "engine", "copy"], check=True)
    write("r.toml", Path("r.toml").read_text().replace('"engine"', '"copy"'))
    clone.git("checkout", "-b", "patch")
    patch = clone.bidding(3)
    clone.git("checkout", "main")
    newest = clone.bidding(-1)
    server = serve()
    words = ("--roster", "r.toml", "--cohort", "probe:20")
    shown = cli.json("submit", "--wait", "match", "engine@patch", "engine@main", *words)
    assert [shown[it]["commit"] for it in ("candidate", "baseline")] == [patch, newest]
    assert patch[:7] in server.ask("/").text

    def followed():
        [line] = server.ask("/api/queue").json()["queue"]
        return arena.show(line["run"]).standings.history if line["state"] == "watching" else []

    cli("submit", "history", "engine@..main", *words, "--watch")
    assert until(followed)[-1].commit == newest
    newest = clone.bidding(2)
    assert until(lambda: followed()[3:], seconds=120)[0].commit == newest
    page = server.ask(f"/runs/{arena.runs().runs[-1].run}").text
    assert "History, with 95% intervals" in page
    assert (
        "Strength fell at"
        in cli("submit", "--wait", "bisect", "engine@patch~2..main~1", *words[:2]).stdout
    )


@pytest.mark.slow
def test_a_study_that_is_submitted_again_tests_the_branch_as_it_now_is(
    cli, serve, clone, write, monkeypatch, tmp_path_factory
):
    clone.bidding(0, 3)
    write(
        "s.toml",
        """
        hypothesis = "It gains."
        roster = "r.toml"
        candidates = "engine@main"
        baseline = "bid"
        stages = [{cohort = "validation:40", gates = "lower(delta.score) > 0"}]
        """,
    )
    monkeypatch.setenv("ARENA_SERVER", serve().address)
    monkeypatch.chdir(tmp_path_factory.mktemp("elsewhere"))
    cli("submit", "--wait", "study", "run", "s.toml")
    clone.bidding(-3)
    cli("submit", "--wait", "study", "run", "s.toml", status=1)
    assert cli.json("show")["verdict"] == "fail" and cli("runs").stdout.count(" study ") == 2
