"""A Dask cluster of two workers against the local pool, and the coordinator's ceiling."""

import tempfile
from pathlib import Path

from harness import dask_cluster, measure

SLOW = ("match", "fair_d3", "fair_d2", "--seeds", "0:256")
QUICK_SEEDS = 200_000


def main(folder: Path) -> None:
    local = measure(*SLOW, "--workers", 2, "--db", folder / "local.db")
    with dask_cluster(folder, workers=2) as address:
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
    share = (remote.coordinator_cpu - idle.coordinator_cpu) / (2 * remote.seconds)
    print(
        f"a worker on fair_d3 takes {share:.2%} of the coordinator's core, which can feed"
        f" {1 / share:,.0f}"
    )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
