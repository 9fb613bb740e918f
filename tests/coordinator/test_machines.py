"""Each game's machine, reference speeds, and the comparison of machines."""

import re
from pathlib import Path

import numpy as np
import pytest

import arena
from arena.stats.strata import Results, odd_sources

pytestmark = pytest.mark.usefixtures("toys")
STEADY = """
    import time
    def act(seen, budget):
        started = time.perf_counter()
        time.sleep(0.02)
        budget.spent = round(1000 * (time.perf_counter() - started))
        return budget.time_ms
"""


@pytest.mark.slow
def test_a_machine_scales_its_clocks_to_the_reference_speed(write, cli, monkeypatch):
    write("steady.py", STEADY)
    monkeypatch.setenv("ARENA_MACHINE", "slow one")
    words = ("tournament", "steady.py", "--game", "dice(noise=0)", "--seeds", "0:2", "--time", 100)
    cli(*words, "--reference-speed", 3000, "--workers", 1)
    rows = list(arena.export())
    assert [row["score"] for row in rows] == pytest.approx([300, 300], rel=0.05)
    assert {row["machine"] for row in rows} == {"slow one"}
    assert re.search(r"slow one.*×[23]\.\d\d", cli("show", "--format", "html").stdout)
    assert "not within 10 times" in cli(*words, "--reference-speed", 3e6, status=2).stderr
    scaled = {"game": "dice(noise=0)", "seeds": "0:2", "workers": 1, "reference_speed": 3000}
    rungs = arena.ladder("a=steady.py", "b=steady.py", time=[50, 100], **scaled).stages
    scores = [next(iter(arena.export(it.run)))["score"] for it in rungs]
    assert scores == pytest.approx([150, 300], rel=0.05)
    with pytest.raises(arena.InputError, match="reports no work"):
        arena.match("steady.py", "bid", game="dice", time=100, reference_speed=1000)


def results(generator, chances, sizes):
    sources = np.repeat(np.arange(len(sizes)), sizes)
    strata = generator.integers(0, 2, len(sources))
    wins = generator.random(len(sources)) < np.array(chances)[sources] - 0.05 * strata
    own = {"subjects": np.zeros_like(strata), "clusters": np.arange(len(strata)) // 2}
    return Results(values=wins * 1.0, sources=sources, strata=strata, **own)


@pytest.mark.parametrize("chance", [0.5, 0.99])
def test_like_machines_are_seldom_flagged_even_if_results_are_lopsided(chance):
    generator = np.random.default_rng(26)
    trials = (results(generator, [chance] * 4, [900, 300, 30, 3]) for _ in range(1000))
    assert sum(bool(odd_sources(each, 0.01)) for each in trials) <= 15


def test_only_the_machine_that_differs_is_flagged():
    generator = np.random.default_rng(26)
    assert odd_sources(results(generator, [0.5, 0.2, 0.5], [900, 2000, 900]), 0.01) == [1]
    assert odd_sources(results(generator, [0.5, 0.2], [900, 300]), 0.01) == [1]


@pytest.mark.slow
def test_a_run_s_page_flags_a_machine_and_a_worker_that_cannot_build_is_passed_over(
    dask, until, write, cli
):
    from distributed import Client

    cluster = dask(workers=0)
    write(
        "bot.py",
        """
        import time, psutil
        def act(seen):
            time.sleep(0.01)
            is_bad = any("bad" in each.cmdline() for each in psutil.Process().parents())
            return 0 if is_bad else 2
        class Bot:
            deterministic = False
            act = staticmethod(act)
        """,
    )
    for name in ("good", "fine", "bad"):
        cluster.add_worker("--name", name, machine=name)
    cluster.add_worker(machine="bare", PYTHONPATH="")
    address = until(cluster.address)
    with Client(address) as client:
        client.wait_for_workers(4)
    words = (
        "bot.py:Bot",
        "bid(pause=0.01)",
        "--game",
        "dice",
        "--seeds",
        "0:600",
        "-o",
        "run.html",
    )
    done = cli("match", *words, "--cluster", address)
    assert "passed over: bare cannot build" in done.stderr
    assert {row["machine"] for row in arena.export()} == {"good", "fine", "bad"}
    assert re.findall(r"(\w+) stands out", Path("run.html").read_text()) == ["bad"]
