"""The leaderboard of 1,000 matches against one baseline. To play them takes some minutes."""

import argparse
import tempfile
from pathlib import Path

from harness import measure

from arena.api.opening import open_workspace
from arena.experiments.entrants import Asked, Entrants
from arena.experiments.matches import play_proposal
from arena.experiments.terms import gates_for, limits_for
from arena.running.execution import Execution
from arena.running.gates import default_gate
from arena.running.naming import sides_of
from arena.running.options import Options
from arena.running.runs import Proposal

RUNS, SEEDS = 1_000, range(32)


def play_matches(store: Path) -> None:
    """As `arena match` would, but with one worker kept for all of them."""
    with open_workspace(store, Execution(workers=1)) as workspace:
        for number in range(len(workspace.store.runs.all()), RUNS):
            candidate = f"expectimax(depth=1, samples=1, leaf=fair(roughness={-number}))"
            sides = sides_of(workspace, [candidate, "lowest"], ["candidate", "baseline"])
            participants = Entrants(workspace, Asked(Options())).participants(sides)
            limits = limits_for(participants, Options())
            proposal = Proposal(
                kind="match",
                participants=participants,
                seeds=workspace.ledger(participants.game).request(None, SEEDS, workspace.base),
                limits=limits,
                gates=gates_for([default_gate("score")], workspace.resolver, participants, limits),
            )
            play_proposal(workspace, proposal, fresh=False)


def main(folder: Path) -> None:
    store, page = folder / "runs.db", folder / "runs.html"
    play_matches(store)
    text = measure("leaderboard", "--db", store)
    html = measure("leaderboard", "-o", page, "--db", store)
    size = page.stat().st_size / 1e6
    print(f"{RUNS:,} runs: text {text.seconds:.1f} s; HTML {html.seconds:.1f} s, {size:.1f} MB")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--keep", type=Path, help="a folder in which to keep and reuse the store")
    with tempfile.TemporaryDirectory() as scratch:
        main(parser.parse_args().keep or Path(scratch))
