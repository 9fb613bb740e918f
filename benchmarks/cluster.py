"""A Dask cluster of two workers against the local pool, and the coordinator's ceiling."""

import contextlib
import tempfile
import time
from pathlib import Path

from harness import dask_cluster, measure

from arena.api.opening import open_loader
from arena.play.playing import Play
from arena.play.records import Limits
from arena.play.seating import Seated
from arena.workers.cluster import Cluster
from arena.workers.dispatch import Dispatcher
from arena.workers.pool import Watchdog

SLOW_SEEDS = 256
SLOW = ("match", "fair_d3", "fair_d2", "--seeds", f"0:{SLOW_SEEDS}")
QUICK_SEEDS = 200_000


def cpu_a_batch(address: str, batches: int = 300) -> float:
    """What it costs this process to send a batch of no games, and to collect it."""
    with open_loader(None) as loader:
        game, policy = loader.game_for("drop7"), loader.resolver.resolve("policy", "fair_d3")
    seated = (Seated(policy, Limits(1)),)
    with contextlib.closing(Cluster(address, print)) as cluster:
        dispatcher, started = Dispatcher(cluster), time.process_time()
        for _ in range(batches):
            dispatcher.run_all([Play(game=game, seated=seated, seeds=[])], Watchdog(60))
        return (time.process_time() - started) / batches


def main(folder: Path) -> None:
    local = measure(*SLOW, "--workers", 2, "--db", folder / "local.db")
    with dask_cluster(folder, workers=2) as address:
        batch_cpu = cpu_a_batch(address)
        remote = measure(*SLOW, "--cluster", address, "--db", folder / "remote.db")
        quick = measure(
            "match",
            "random",
            "centre",
            "--seeds",
            f"0:{QUICK_SEEDS}",
            "--cluster",
            address,
            "--db",
            folder / "quick.db",
        )
        idle = measure(
            "match",
            "random",
            "centre",
            "--seeds",
            "0:2",
            "--cluster",
            address,
            "--db",
            folder / "idle.db",
        )
    print(
        f"fair_d3: {local.seconds:.1f} s locally, {remote.seconds:.1f} s on the cluster:"
        f" {remote.seconds / local.seconds:.2f} times as long"
    )
    # The coordinator has one core, so its CPU time bounds what any number of workers could give.
    ceiling = 2 * QUICK_SEEDS / (quick.coordinator_cpu - idle.coordinator_cpu)
    print(f"the coordinator's ceiling: {ceiling:,.0f} games a second")
    games = 2 * SLOW_SEEDS / (2 * remote.seconds)
    share = games / ceiling + batch_cpu / Cluster.batch_seconds
    print(
        f"a batch costs it {1000 * batch_cpu:.1f} ms, so it can feed {1 / share:,.0f} workers on"
        " this match"
    )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
