"""What a game costs in a round robin of 200 policies, beside one of 40. It needs arena-example."""

import resource
import subprocess
import tempfile

from harness import ARENA

SIZES = (40, 200)


def cpu_a_game(policies: int) -> float:
    """Of the coordinator and its workers together, for one seed of a game of one move."""
    specs = [f"reactive(forgive={index / policies})" for index in range(policies)]
    command = [*ARENA, "tournament", *specs, "--game", "dilemma(rounds=1)", "--seeds", "0:1"]
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run(command, cwd=folder, capture_output=True, check=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    seconds = after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
    return seconds / (policies * (policies - 1))


if __name__ == "__main__":
    small, large = map(cpu_a_game, SIZES)
    print(f"{SIZES[0]} policies: {1000 * small:.2f} ms of CPU a game")
    print(f"{SIZES[1]} policies: {1000 * large:.2f} ms, which is {large / small:.2f} times as much")
