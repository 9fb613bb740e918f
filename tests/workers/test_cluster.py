"""A real Dask scheduler and two workers, on the loopback address."""

import json
import os
import signal
import subprocess
import sys
from pathlib import Path

import psutil
import pytest

import arena

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("cluster")]

WEIGHTED = """
    import psutil, time
    from pathlib import Path

    class Bot:
        def __init__(self, weights, log):
            self.pick, self.log = int(Path(weights).read_text()), log
            Path(log, "weights").open("a").write(f"{weights}\\n")
            self.ancestors = psutil.Process().parents()

        def act(self, position, budget):
            for each in self.ancestors:
                Path(self.log, str(each.pid)).touch()
            time.sleep(0.002)
            return position.legal[self.pick % len(position.legal)]
"""


@pytest.fixture(scope="module")
def dask(start_dask):
    with start_dask(workers=2) as cluster:
        yield cluster


@pytest.fixture
def address(dask, until):
    return until(dask.address)


@pytest.fixture
def weighted(bot, write, home):
    write("weights.txt", "2")
    (home / "log").mkdir()
    return bot(WEIGHTED, extra=f', args={{"weights": "weights.txt", "log": "{home}/log"}}')


def test_a_cluster_run_equals_a_local_one_when_a_worker_is_killed(
    dask, address, weighted, cli, games, until, home
):
    words = ("match", weighted, "lowest", "--seeds", "0:150")
    process = cli.start(*words, "--cluster", address, "--json")
    until((home / "arena.db").exists)  # The practice games are over.
    for worker in dask.workers:
        (home / f"log/{worker.pid}").unlink(missing_ok=True)
    until(lambda: all((home / f"log/{worker.pid}").exists() for worker in dask.workers))
    dask.workers.pop().kill()
    dask.workers.append(dask.add_worker())
    output, errors = process.communicate()
    assert process.returncode == 1, errors
    copies = {
        line
        for line in (home / "log/weights").read_text().split()
        if line.startswith(str(dask.folder))
    }
    assert 2 <= len(copies) <= 3  # one on each worker
    assert json.loads(output)["failures"] == []
    cli(*words, "--db", "local.db", status=1)
    assert games() == games(db="local.db")
    assert arena.verify().passed


def test_studies_and_tuning_run_on_it(address, write, cli):
    write(
        "study.toml",
        """
        hypothesis = "Search helps."
        baseline = "lowest"
        candidates = ["random", "fair_d1"]
        stages = [
            {cohort = "tune:8", select = "mean"},
            {cohort = "validation:200", sprt = [0, 50000], work = 100},
        ]
    """,
    )
    assert cli.json("study", "run", "study.toml", "--cluster", address)["verdict"] == "pass"
    words = ("tune", "fair_d1", "--generations", 2, "--population", 4, "--games", 2)
    assert (
        cli.json(*words, "--cluster", address)["spec"]
        == cli.json(*words, "--db", "local.db")["spec"]
    )


def test_a_game_of_three_seats_plays_on_it_as_at_home(address, bot, games):
    caller = bot("def Bot(view): return 'bet' if view.card > 1 else 'pass'")
    options = {"game": "kuhn", "field": [caller, "self"], "seeds": range(20)}
    arena.match("kuhn_bettor", "random", cluster=address, **options)
    arena.match("kuhn_bettor", "random", db="home.db", **options)
    assert games() == games(db="home.db")


def test_an_adaptive_cluster_grows(cli, toys, until, home):
    script = """
import time, distributed
options = dict(host="127.0.0.1", dashboard_address=None, threads_per_worker=1, processes=False)
with distributed.LocalCluster(n_workers=1, protocol="tcp", **options) as cluster:
    cluster.adapt(minimum=1, maximum=4, interval="200ms")
    print(cluster.scheduler_address, flush=True)
    deadline = time.monotonic() + 90
    while len(cluster.workers) < 3 and time.monotonic() < deadline:
        time.sleep(0.1)
    print(len(cluster.workers), flush=True)
"""
    with subprocess.Popen(
        [sys.executable, "-c", script], stdout=subprocess.PIPE, text=True
    ) as dask:
        words = ("--game", "dice", "--seeds", "0:9000", "--cluster", dask.stdout.readline().strip())
        match = cli.start("match", "bid(pause=0.1)", "bid(pause=0.1, level=1)", *words)
        workers = int(dask.stdout.readline())
        match.kill()
        match.communicate()
        dask.kill()
    assert workers >= 3


def test_a_time_budget_on_unlike_machines_draws_a_warning(dask, address, cli, until):
    words = ("match", "lowest", "centre", "--time", 50, "--cluster", address, "--fresh")
    assert "machines differ" not in cli(*words).stderr
    odd = dask.add_worker("--preload", "import arena.play.machines as it; it.processor = str")
    until(lambda: "machines differ" in cli(*words).stderr)
    odd.kill()


def test_a_fault_is_caught_there_as_here(address, bot, cli):
    result = cli.json(
        "match",
        bot("import time\ndef Bot(position): time.sleep(600)"),
        "centre",
        "--cluster",
        address,
        "--timeout",
        1,
        status=3,
    )
    assert result["failures"][0]["kind"] == "hang"


def test_a_worker_that_resolves_something_else_is_refused(address, toys, cli):
    refusal = cli(
        "match", "bid", "bid(level=1)", "--game", "dice", "--cluster", address, status=2
    ).stderr
    assert "cannot build" in refusal
    assert not Path("arena.db").exists()


def test_remote_processes_end_with_the_coordinator(address, bot, cli, until, home):
    spec = bot(
        f"import os, time\ndef Bot(p): open(f'{home}/{{os.getpid()}}.pid', 'w'); time.sleep(600)"
    )
    process = cli.start("match", spec, "centre", "--cluster", address, "--timeout", 600)
    until(lambda: list(Path().glob("*.pid")))
    os.kill(process.pid, signal.SIGKILL)
    process.communicate()
    until(
        lambda: not any(psutil.pid_exists(int(each.stem)) for each in Path().glob("*.pid")),
        seconds=30,
    )


def test_luck_is_measured_there_also_for_games_already_played(address, cli):
    words = ("match", "fair_d1", "lowest", "--luck-model", "ntuple", "--seeds", "0:40")
    cli("match", "fair_d1", "lowest", "--seeds", "0:20")
    there, here = cli.json(*words, "--cluster", address), cli.json(*words, "--db", "local.db")
    assert there["adjusted_delta"] == here["adjusted_delta"] != here["delta"]
