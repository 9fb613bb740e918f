"""Any number of runs advance on one set of workers."""

import pytest

import arena
from arena.api.opening import open_coordinator
from arena.design.drafting import Drafter
from arena.design.request import Request
from arena.procedures.single import propose_match, propose_tournament

pytestmark = pytest.mark.usefixtures("toys")
SLOW = [f"bid(level={level}, pause=0.004)" for level in range(5)]


def start(loader, coordinator, command, *sides, **options):
    request = Request.of(command, game="dice", **options)
    drafter = Drafter(loader, request, command)
    is_match = command == "match"
    proposal = propose_match(drafter, *sides) if is_match else propose_tournament(drafter, sides)
    return coordinator.start(loader, request, proposal)


def stored(job):
    return sum(each.count_games() for each in job.run.holders()) if job.run else 0


@pytest.mark.slow
def test_two_runs_share_the_workers_and_cancelling_one_leaves_the_other_whole(games):
    with open_coordinator(Request.of("match", workers=2)) as (loader, coordinator):
        match = start(loader, coordinator, "match", *SLOW[:2], seeds=range(5000))
        halving = start(
            loader, coordinator, "tournament", *SLOW[2:], seeds=range(400), halving=True
        )
        while stored(match) + stored(halving) < 300:
            coordinator.advance()
        assert min(stored(match), stored(halving)) > 50 and not (match.is_over or halving.is_over)
        match.cancel()
        kept, finished = stored(match), coordinator.finish(halving)
        assert stored(match) == kept and arena.show(match.run.row.name).verdict == "unfinished"
    alone = arena.tournament(*SLOW[2:], game="dice", seeds=range(400), halving=True, db="alone.db")
    assert (alone.run, alone.verdict) == (finished.row.name, arena.show(alone.run).verdict)
    assert games(alone.run) == games(db="alone.db") and arena.verify().passed


def test_one_run_s_refusal_does_not_reach_another(bot):
    leaky = bot("seen = []\ndef Bot(view):\n    seen.append(1)\n    return len(seen)")
    with open_coordinator(Request.of("match", workers=2)) as (loader, coordinator):
        good = start(loader, coordinator, "match", *SLOW[:2], seeds=range(200))
        bad = start(loader, coordinator, "match", leaky, "bid")
        assert coordinator.finish(good).verdict().verdict == "fail"
        with pytest.raises(arena.InputError, match="keeps state"):
            coordinator.finish(bad)
