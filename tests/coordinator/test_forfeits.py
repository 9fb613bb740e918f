"""Forfeits and retries, and the `program` protocol."""

import sys
import time
from contextlib import closing
from pathlib import Path

import psutil
import pytest

import arena
from arena.api.scaffold import new_bot
from arena.hosts.pulse import PULSE_BYTES
from arena.play.component_cache import ComponentCache
from arena.plugin.registry import Registry
from arena.specs.resolve import Resolver

pytestmark = [pytest.mark.usefixtures("toys"), pytest.mark.slow]

SHAKY = """
import os, time
class Bot:
    def reset(self, seat):
        self.doomed = seat.stream % 3 == 0
    def act(self, observation, budget):
        if self.doomed:
            {}
        return 1
"""
FAULTS = {
    "crash": "raise ValueError('oops')",
    "illegal": "return float('nan')",
    "killed": "os.kill(os.getpid(), 9)",
    "hang": "time.sleep(1000)",
}


@pytest.mark.parametrize("game", ["duel", "dice(length=2)"])
@pytest.mark.parametrize("kind", FAULTS)
def test_a_fault_forfeits_its_game_and_no_other(bot, game, kind):
    options = {"game": game, "seeds": range(8), "on_fault": "forfeit", "time": 20, "timeout": 30}
    worst = {"score_range": (-9, 9)} if game != "duel" else {}
    started = time.monotonic()
    result = arena.match(bot(SHAKY.format(FAULTS[kind])), "bid", **options, **worst)
    assert time.monotonic() - started < 30, "it waited for the timeout, and not for the deadline"
    seats = [seat for row in arena.export() for seat in row["seats"] if seat["role"] == "candidate"]
    lost = [seat for seat in seats if seat["forfeit"]]
    assert 0 < len(lost) < len(seats) and result.pairs == 8
    assert {(seat["forfeit"], seat["score"]) for seat in lost} == {(kind, -9 if worst else 0)}
    assert (result.candidate.forfeits, result.baseline.forfeits) == (len(lost), 0)
    assert f"Forfeits {result.candidate.label} {len(lost)}," in " ".join(str(result).split())
    assert arena.verify().passed


def test_forfeits_are_the_same_with_any_workers_and_in_a_sequential_test(bot, games):
    shaky = bot(SHAKY.format(FAULTS["crash"]))
    for workers in (1, 2):
        result = arena.match(
            "bid(level=1)",
            shaky,
            game="duel",
            sprt=(0, 50),
            on_fault="forfeit",
            workers=workers,
            db=f"{workers}.db",
        )
    assert result.verdict == "pass" and result.baseline.forfeits
    assert games(db="1.db") == games(db="2.db")


def test_a_forfeit_is_never_reused_by_a_run_without_that_rule(bot):
    shaky, options = bot(SHAKY.format(FAULTS["crash"])), {"game": "duel", "seeds": range(8)}
    assert arena.tournament(shaky, "bid", on_fault="forfeit", **options).verdict == "complete"
    assert arena.tournament(shaky, "bid", **options).verdict == "invalid"


def test_a_fault_of_the_game_is_no_forfeit():
    options = {"seeds": range(4), "on_fault": "forfeit", "score_range": (-9, 9), "retries": 2}
    result = arena.match("bid(level=1)", "bid", game="dice(breaks_on=2)", workers=1, **options)
    assert result.verdict == "invalid" and not any(each.forfeited for each in result.failures)


def test_a_game_of_points_needs_a_range_to_forfeit():
    with pytest.raises(arena.InputError, match="--score-range"):
        arena.match("bid(level=1)", "bid", game="dice", on_fault="forfeit")


@pytest.mark.parametrize(("retries", "verdict", "counted"), [(1, "invalid", 1), (2, "complete", 2)])
def test_retries_play_a_failed_game_again(bot, retries, verdict, counted):
    flaky = bot("""
        import os
        from arena.plugin.budget import stream_of
        class Bot:
            def reset(self, seat):
                self.doomed = seat.stream == stream_of(3, 0)
            def act(self, observation):
                for attempt in ("first", "second") if self.doomed else ():
                    if not os.path.exists(attempt):
                        os.mkdir(attempt)
                        raise OSError("busy")
                return 1
        """)
    result = arena.tournament(flaky, "bid", game="duel", seeds=range(6), retries=retries)
    assert result.verdict == verdict
    assert sorted(row.retries for row in result.standings.policies) == [0, counted]


def test_a_forfeit_has_no_luck(bot):
    shaky = bot(SHAKY.format(FAULTS["crash"]).replace("return 1", "return observation.legal[0]"))
    arena.match(
        shaky, "lowest", seeds=range(20), luck=True, on_fault="forfeit", score_range=(0, 1e7)
    )
    assert {row["adjusted_score"] for row in arena.export() if row["end"] == "forfeit"} == {0}


@pytest.mark.parametrize(
    "game",
    ["drop7", "auction", "chess", "openspiel:kuhn_poker"],
)
def test_the_starters_play_any_game(tables, write, game):
    for suffix in ("py", "c", "js"):
        new_bot(Path(f"bots/{suffix}.{suffix}"))
    # Chess would take an executable for a UCI engine.
    sides = f'py = "program:{sys.executable} bots/py.py"\njs = "program:node bots/js.js"\n'
    build = '[sides.c]\nsource = "bots/c.c"\nbuild = "cc -Wall -Werror -o bot bot.c"\n'
    build += 'policy = "program:./bot"'
    write("r.toml", f"[sides]\n{sides}{build}")
    result = arena.check(roster="r.toml", game=game)
    assert [(each.check, each.status) for each in result.checks] == [("plays", "ok")] * 3


ECHO = """
import json, os, sys
print(json.dumps(dict(ready=True, {ready})), flush=True)
for line in sys.stdin:
    message = json.loads(line)
    if message["type"] == "act":
        print("thinking aloud")
        print(json.dumps({reply}), flush=True)
"""


def echo(write, reply, ready=""):
    return f"program:{sys.executable} {write('echo.py', ECHO.format(reply=reply, ready=ready))}"


@pytest.mark.parametrize("reuse", [False, True])
def test_a_program_is_told_its_budget_and_reports_its_work(write, reuse):
    notes = "dict(message, pid=os.getpid())"
    reply = f'dict(action=message["legal"][0], work=message["budget"]["work"], notes={notes})'
    spec = echo(write, reply, f'reuse={reuse}, fields=["next"]')
    arena.tournament(spec, seeds=range(3), work=40, trust_work=True, max_moves=2, workers=1)
    rows = list(arena.export())
    assert [row["work"] for row in rows] == [80] * 3
    first = rows[0]["notes"][0]
    assert (first["budget"], list(first["observation"])) == ({"work": 40}, ["next"])
    assert len({row["notes"][0]["pid"] for row in rows}) == (1 if reuse else 3)


@pytest.mark.parametrize(
    ("reply", "message"),
    [("dict(move=1)", "missing required field `action`"), ("dict(action=1, work=-1)", ">= 0")],
)
def test_a_malformed_reply_is_explained(write, reply, message):
    [failure] = arena.tournament(echo(write, reply), seeds=[1]).failures
    assert message in failure.message


def test_a_program_that_never_says_ready_is_told_so():
    with pytest.raises(arena.InputError, match=r"did not write .* within 0\.2 s"):
        arena.tournament('program(command="cat", startup=0.2)')


@pytest.mark.parametrize(("room", "alive"), [(0, 2), (2**40, 5)])
def test_a_worker_keeps_as_many_programs_as_it_has_room_for(write, monkeypatch, room, alive):
    monkeypatch.setattr("arena.hosts.usage.share_of_memory", lambda parts: room)
    monkeypatch.setattr("arena.hosts.inputs.InputWatch.admit", lambda *_: None)  # a lasting hook
    spec, resolver = echo(write, "dict(action=1)", "reuse=True"), Resolver(Registry(), Path.cwd())
    before = set(psutil.Process().children())
    with closing(ComponentCache(memoryview(bytearray(PULSE_BYTES)).cast("q"))) as cache:
        for each in range(5):
            cache.warden.clear_table()
            cache.get(resolver.resolve("policy", f"{spec} {each}"), 0)
        assert len(set(psutil.Process().children()) - before) == alive


def test_a_program_that_is_rebuilt_during_a_run_is_no_forfeit_and_is_told_of_freeze(write):
    edit = 'open(__file__, "a").write("#")'
    spec = echo(write, f"dict(action=1, notes=dict(edited={edit}))", "deterministic=False")
    result = arena.match(spec, "bid", game="duel", seeds=[1], on_fault="forfeit", workers=1)
    assert result.verdict == "invalid" and "arena freeze" in result.failures[0].message
