"""Other people's buggy code, and runs that are cut short."""

import shlex
import signal
from pathlib import Path

import psutil
import pytest

import arena

pytestmark = pytest.mark.slow

FAULTY = """
    import ctypes, os, re, sys, time

    class Bot:
        def reset(self, seat):
            self.moves = 0

        def act(self, position, budget):
            self.moves += 1
            if self.moves == 3 and budget.work != 10:
                print("last words", file=sys.stderr)
                {}
            return position.legal[-1]
"""
SPAWNER = """
    import os, subprocess, time

    class Bot:
        deterministic = False  # so that its first move is in the run, and not in a practice game

        def __init__(self):
            shell = subprocess.Popen(["sh", "-c", "sleep 600 & echo $! >> pids; wait"])
            with open("pids", "a") as pids:
                print(os.getpid(), shell.pid, file=pids)

        def act(self, position, budget):
            open("playing", "w").close()
            {}
            return position.legal[0]
"""


def alive(pids):
    found = []
    for pid in pids:
        try:
            if psutil.Process(pid).status() != psutil.STATUS_ZOMBIE:
                found.append(pid)
        except psutil.NoSuchProcess:
            pass
    return found


@pytest.mark.parametrize(
    ("code", "options", "kind", "words"),
    [
        ("1 / 0", {}, "crash", 'bot.py", line 11'),
        ("sys.exit(0)", {"time": 50}, "crash", "SystemExit"),
        ("os._exit(7)", {"work": 100}, "crash", "exit status 7"),
        ("ctypes.string_at(0)", {}, "killed", "Segmentation fault"),
        ("time.sleep(600)", {"work": 100, "timeout": 1}, "hang", "line 11 in act"),
        ("re.match('(a*)*b', 'a' * 99)", {"time": 50, "timeout": 1}, "hang", "within 1 s"),
        ("while True: print('x' * 9999)", {"timeout": 1}, "hang", "xxxx"),
        ("hoard = b'x' * 2**29; time.sleep(600)", {"memory": 300}, "memory", "MB of memory"),
        ("bytearray(2**60)", {}, "memory", "MemoryError"),
        ("return 7", {}, "illegal", "played 7"),
        ("return float('nan')", {}, "illegal", "played nan"),
        ("return None", {}, "illegal", "played None"),
    ],
)
def test_a_fault_is_recorded_and_never_scored(bot, code, options, kind, words):
    spec = bot(FAULTY.format(code))
    result = arena.match("centre", spec, seeds=range(5, 9), workers=1, **options)
    failure = result.failures[-1]
    assert (result.verdict, result.delta.mean, result.baseline.mean_score) == (
        "invalid",
        None,
        None,
    )
    assert (failure.policy, failure.seed, failure.move, failure.kind) == (spec, 5, 3, kind)
    assert words in failure.message + failure.detail
    assert "last words" in failure.detail or "xxxx" in failure.detail
    assert spec not in {row["policy"] for row in arena.export()}


def test_the_recorded_command_reproduces_a_fault(bot, cli):
    result = cli.json("match", bot(FAULTY.format("1 / 0"), "it's.py"), "centre", status=3)
    again = cli(*shlex.split(result["failures"][0]["command"])[1:], status=3)
    assert "ZeroDivisionError" in again.stdout


@pytest.mark.parametrize(
    ("game", "words"), [("dice(breaks_on=2)", "table broke"), ("dice(nan_on=2)", "score nan")]
)
def test_a_faulty_game_is_blamed_itself(toys, game, words):
    [failure] = arena.match("bid", "bid(level=1)", game=game, seeds=range(4), workers=1).failures
    assert (failure.policy, failure.seed) == (None, 2)
    assert words in failure.message


def test_a_game_that_crashes_as_it_starts_is_bad_input(install):
    hook = "@arena.hookimpl\ndef arena_games(): return {'bomb': lambda: ctypes.string_at(0)}"
    install("bomb", f"import arena, ctypes\n{hook}")
    with pytest.raises(arena.InputError, match="Cannot start the game bomb: lost its worker"):
        arena.match("random", "random", game="bomb")


def test_an_evaluator_that_gives_nan_is_invalid(write):
    write("leaf.py", "def leaf(p): return float('nan') if max(p.heights) > 4 else -99. * p.next")
    result = arena.match('fair_d2(leaf=python(target="leaf.py:leaf"))', "centre")
    assert result.verdict == "invalid"
    assert "nan" in result.failures[0].message


def test_a_tournament_finishes_its_other_policies(bot):
    result = arena.tournament(bot(FAULTY.format("1 / 0")), "lowest", "centre", seeds=range(40))
    rows = [(row.rank, row.status, row.games) for row in result.standings.policies]
    assert rows == [(1, "ranked", 40), (2, "ranked", 40), (None, "failed", 0)]
    assert (result.verdict, len(result.failures)) == ("invalid", 1)


def test_a_killed_worker_is_retried_once_and_stays_on_record(bot, games):
    once = "os.path.exists('once') or (open('once', 'w'), os.kill(os.getpid(), 9))"
    spec = bot(FAULTY.format(f"os.path.exists('arena.db') and ({once})"))  # not in a practice game
    result = arena.match(spec, "lowest", seeds=range(20), workers=1)
    assert [(each.kind, each.retried) for each in result.failures] == [("killed", True)]
    assert (
        result.verdict
        == arena.match(spec, "lowest", seeds=range(20), db="clean.db").verdict
        == "fail"
    )
    assert games() == games(db="clean.db")


def test_another_fault_stands_until_it_is_retried(bot):
    spec = bot(FAULTY.format("assert os.path.exists('mended')"))
    first = arena.match(spec, "lowest", seeds=range(20))
    Path("mended").touch()
    assert arena.match(spec, "lowest", seeds=range(20)) == first
    retried = arena.match(spec, "lowest", seeds=range(20), retry=True)
    assert (first.verdict, retried.verdict, retried.run) == ("invalid", "fail", first.run)
    assert [each.retried for each in retried.failures] == [True]
    assert arena.verify().passed


def test_a_file_that_changes_mid_run_is_noticed(bot, write):
    write("weights", "1")
    spec = bot(FAULTY.format("open('weights', 'w').write('2')"), extra=', files=["weights"]')
    result = arena.match(spec, "lowest", seeds=range(4))
    assert (result.verdict, result.failures[0].kind) == ("invalid", "changed")
    assert spec not in {row["policy"] for row in arena.export()}


def test_prints_never_reach_the_json(bot, install, cli):
    install(
        "noisy",
        "import atexit, os\nprint('hello')\nos.write(1, b'raw')\natexit.register(print, 'bye')",
    )
    spec = bot(
        "print('loading')\n"
        + FAULTY.format("os.system('echo from a child')").replace("\n    ", "\n")
    )
    assert cli.json("match", spec, "lowest", status=1)["pairs"] == 64
    assert cli.json("plugins")["plugins"]


@pytest.mark.parametrize(
    "ending", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL, "error", "normal"]
)
def test_no_process_outlives_the_coordinator(bot, cli, until, ending):
    code = {"error": "1 / 0", "normal": "pass"}.get(
        ending, "__import__('re').match('(a*)*b', 'a' * 99)"
    )
    process = cli.start("match", bot(SPAWNER.format(code)), "centre", "--fresh", "--timeout", 600)
    until(Path("playing").exists)
    if isinstance(ending, signal.Signals):
        process.send_signal(ending)
    _, errors = process.communicate(timeout=60)  # The move itself would never end.
    if ending in (signal.SIGINT, signal.SIGTERM):
        assert process.returncode == 130
        assert "To resume, run:\n  arena match" in errors
        assert "--fresh" not in errors
    pids = list(map(int, Path("pids").read_text().split()))
    assert len(pids) >= 2
    until(lambda: not alive(pids), seconds=10)


@pytest.mark.parametrize("test", [[], ["--sprt", "0,0.25"]], ids=["fixed", "sequential"])
def test_a_killed_run_resumes_to_the_same_games(toys, cli, until, games, test):
    words = [
        "match",
        "bid(level=0.2, pause=0.004)",
        "bid",
        "--game",
        "dice",
        "--seeds",
        "0:700",
        *test,
    ]
    whole = cli.json(*words, "--db", "whole.db")
    process = cli.start(*words, "--workers", 1)
    until(lambda: arena.runs().runs and len(games()) > 10)
    process.kill()
    process.communicate()
    assert arena.runs().runs[0].verdict == "unfinished"
    resumed = cli.json(*words)
    assert [resumed[key] for key in ("run", "verdict", "delta")] == [
        whole[key] for key in ("run", "verdict", "delta")
    ]
    assert games() == games(db="whole.db")
