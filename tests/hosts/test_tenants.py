"""One entry's faults, memory, threads and files are its own affair."""

import json
from collections import Counter
from pathlib import Path

import psutil
import pytest

import arena
from arena.api.records import replay

pytestmark = pytest.mark.usefixtures("bubblewrap", "no_quiet_time")

HONEST = "import random\ndef act(view):\n    return random.choice(view.legal)\n"
FOUR_SEATS = 'game = "openspiel:goofspiel(players=4,num_cards=4)"\n'
RULES = 'folder = "bots"\n'
CULPRITS = {
    "crasher": ("def act(view): raise KeyError('oops')", "crash"),
    "hog": (
        "import time\ndef act(view):\n    kept = b'x' * 200_000_000\n    time.sleep(3)",
        "memory",
    ),
    "filler": (
        "def act(view):\n    open('dump', 'wb').write(bytes(9 << 20))\n    return view.legal[0]",
        "limit",
    ),
    "forker": (
        "import os, time\ndef act(view):\n    for _ in range(30):\n        if not os.fork():\n"
        "            time.sleep(3); os._exit(0)\n    time.sleep(3)",
        "limit",
    ),
}
SPINNER = """
import threading, time
def spin():
    while time.process_time() < 20: pass
threading.Thread(target=spin, daemon=True).start()
last = None
def act(view, budget):
    global last
    budget.notes = {"spun": last and time.process_time() - last}
    last = time.process_time()
    return view.legal[0]
"""


def seats_of(name):
    return [seat for row in arena.export() for seat in row["seats"] if seat["policy"] == name]


@pytest.mark.slow
def test_honest_twins_score_alike_at_tables_with_every_kind_of_culprit(write):
    limits = "time = 2000\nmemory = 150\ndisk = 4\nprocesses = 16\n"
    write("r.toml", f'{FOUR_SEATS}{RULES}{limits}cohort = "probe:4"\ngames_each = 16\n')
    twins = [f"twin{number}" for number in range(4)]
    for name in twins:
        write(f"bots/{name}.py", f"{HONEST}# {name}")
    for name, (source, _) in CULPRITS.items():
        write(f"bots/{name}.py", source)
    write("bots/spinner.py", SPINNER)
    result = arena.tournament(roster="r.toml")
    rows = {row.policy: row for row in result.standings.policies}
    assert all(row.status == "ranked" and 16 <= row.games <= 24 for row in rows.values())
    assert {it: row.forfeits == row.games for it, row in rows.items() if row.forfeits} == (
        dict.fromkeys(CULPRITS, True)
    )
    kinds = {(it.policy, it.kind) for it in result.failures}
    assert kinds == {(name, kind) for name, (_, kind) in CULPRITS.items()}
    assert max(rows[it].lower for it in twins) < min(rows[it].upper for it in twins)
    assert min(rows[it].mean_score for it in twins) > max(rows[it].mean_score for it in CULPRITS)
    assert {rows[it].value for it in CULPRITS} == {-1} and "scored" in str(result)
    assert {row["moves"] for row in arena.export()} == {3}
    assert arena.verify().passed
    assert not psutil.Process().children(recursive=True)


@pytest.mark.slow
@pytest.mark.parametrize("ponder", [False, True])
def test_an_entry_runs_only_in_its_turn_unless_it_may_ponder(write, ponder):
    rules = f'game = "dilemma(rounds=3)"\ntime = 800\nponder = {json.dumps(ponder)}\n'
    write("r.toml", f'{rules}{RULES}cohort = "probe:1"\n')
    write("bots/spinner.py", SPINNER)
    write("bots/slow.py", "import time\ndef act(view):\n    time.sleep(0.3)\n    return 'C'")
    arena.tournament(roster="r.toml", workers=1)
    spun = [it["spun"] for row in arena.export() for it in row["notes"] if it and it["spun"]]
    assert (sorted(spun)[len(spun) // 2] > 0.02) == ponder


@pytest.mark.parametrize("sandbox", ["true", "false"])
def test_each_game_sees_the_files_as_they_were_handed_in(write, sandbox, monkeypatch, home):
    (temporary := home / "tmp").mkdir()
    monkeypatch.setattr("tempfile.tempdir", str(temporary))
    write("r.toml", f'game = "dilemma(rounds=1)"\n{RULES}cohort = "probe:3"\nsandbox = {sandbox}')
    write("bots/other.py", HONEST)
    write("bots/learner/seen.txt", "x")
    Path("bots/learner/logs").mkdir()
    write(
        "bots/learner/bot.py",
        """
        from pathlib import Path
        def act(view):
            seen = Path(__file__).with_name("seen.txt")
            assert seen.read_text() == "x" and not Path("logs/debug.log").exists()
            seen.write_text("xx")
            Path("logs/debug.log").write_text("played")
            return "C"
        """,
    )
    first = arena.tournament(roster="r.toml")
    assert not first.failures and arena.tournament(roster="r.toml").run == first.run
    assert not list(Path().rglob("debug.log")) and not list(temporary.iterdir())


@pytest.mark.slow
def test_memory_is_charged_to_its_owner_whoever_is_thinking(write):
    write(
        "hog.py",
        """
        import threading, time
        kept = []
        def act(view):
            threading.Timer(0.05, lambda: kept.append(b"x" * 300_000_000)).start()
            return "C"
        """,
    )
    write("slow.py", "import time\ndef act(view):\n    time.sleep(0.6)\n    return 'C'")
    options = {"game": "dilemma(rounds=2)", "memory": 200, "on_fault": "forfeit", "time": 2000}
    result = arena.tournament("hog.py", "slow.py", cohort="probe:1", **options)
    assert {(each.policy, each.kind) for each in result.failures} == {("hog", "memory")}


@pytest.mark.parametrize("fault", ["1 / 0", "return 'cheat'", "import os; os._exit(3)"])
def test_a_stand_in_finishes_the_game_of_each_seat_at_fault(write, fault):
    for name in ("bad", "worse"):
        write(f"{name}.py", f"def act(view):\n    {fault}\n# {name}")
    write("good.py", HONEST)
    sides = ["bad.py", "worse.py", "good.py", "random"]
    game = "openspiel:goofspiel(players=4,num_cards=4)"
    result = arena.tournament(*sides, game=game, cohort="probe:2", on_fault="forfeit", workers=1)
    assert Counter(it.policy for it in seats_with_forfeits()) == {"bad": 16, "worse": 16}
    assert {(row["moves"], row["end"]) for row in arena.export()} == {(3, "forfeit")}
    assert {it["score"] for it in seats_of("bad")} == {-1}
    assert max(it["score"] for it in seats_of("good")) > 0
    assert {each.policy for each in result.failures} == {"bad", "worse"}
    usual = {"live": False, "timeout": None, "memory": None, "db": None}
    names = [seat["policy"] for seat in next(iter(arena.export()))["seats"]]
    game = replay(None, names, None, **usual)[0]
    played = [game.frames[-1].action_texts[seat] for seat in range(4)]
    assert ["stand-in" in each for each in played] == [
        it in ("bad", "worse") for it in game.policies
    ]
    assert arena.verify().passed


def seats_with_forfeits():
    rows = arena.leaderboard().tables[0].policies
    return [row for row in rows for _ in range(row.forfeits)]


def test_any_notes_are_stored_within_their_limit_and_export(write, cli):
    write(
        "noter.py",
        """
        def act(view, budget):
            loop = []
            loop.append(loop)
            odd = {(1, 2): {3}, "key": 3**42, "nan": float("nan"), "text": "\\ud800", "loop": loop}
            budget.notes = odd | {"call": lambda: 0, "tree": "x" * 900_000}
            return "C"
        """,
    )
    assert not arena.tournament("noter.py", "defector", game="dilemma", cohort="probe:2").failures
    assert Path("arena.db").stat().st_size < 600_000
    rows = [json.loads(line) for line in cli("export").stdout.splitlines()]
    first = next(each for each in rows[0]["notes"] if each)
    assert first["key"] == str(3**42) and first["tree"].endswith("limit on notes)")


def test_a_second_answer_is_not_taken_for_the_next_move(write):
    write(
        "twice.sh",
        """
        echo '{"ready": true}'
        while read -r line; do
            case $line in *'"act"'*) printf '{"action": "C"}\\n{"action": "D"}\\n';; esac
        done
        """,
    )
    result = arena.match("program:sh twice.sh", "defector", game="dilemma", cohort="probe:1")
    assert result.verdict == "invalid" and "no answer was due" in result.failures[0].message
