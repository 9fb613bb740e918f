"""Policies that call a service: many games in flight, outages, charges and stored moves."""

import re
import signal
from pathlib import Path

import pytest

import arena

pytestmark = pytest.mark.usefixtures("toys", "tables")
# Each call is a line of a file. The files `down` and `bad` stand for the state of a service.
SERVICE = """
import asyncio, os, random
import arena

def log(name, text):
    file = os.open(os.environ["HOME_OF_TEST"] + "/" + name, os.O_WRONLY | os.O_APPEND | os.O_CREAT)
    os.write(file, f"{text}\\n".encode())
    os.close(file)

def is_on(name):
    return os.path.exists(os.environ["HOME_OF_TEST"] + "/" + name)

class Bot:
    def __init__(self, level=1, pause=0.01, flaky=0, bad=0):
        self.level, self.pause, self.flaky, self.bad = level, pause, flaky, bad

    def reset(self, seat):
        self.stream, self.turn = seat.stream, 0

    def move_recalled(self, observation, action, notes):
        self.turn = notes["turn"]

    async def act(self, observation, budget):
        if is_on("down") or random.SystemRandom().random() < self.flaky:
            raise arena.Unavailable("HTTP 503", retry_after=0.01)
        if is_on("broken"):
            raise KeyError("choices")
        log("calls", f"{self.level} {self.stream} {self.turn}")
        log("flight", 1)
        await asyncio.sleep(self.pause)
        log("flight", -1)
        self.turn += 1
        budget.charge(tokens=100, cost=0.25)
        budget.notes = {"turn": self.turn}
        if random.SystemRandom().random() < self.bad:
            budget.notes["reply"] = "GIBBERISH"
            raise arena.IllegalAction("unparsable")
        return self.level + random.Random(f"{self.stream} {self.turn}").gauss(0, 1)
"""
LONG = {"game": "dice(length=4)", "cohort": "probe:24"}


@pytest.fixture
def paid(write, home, monkeypatch):
    monkeypatch.setenv("HOME_OF_TEST", str(home))
    write("service.py", SERVICE)
    return lambda **args: f'python(target="service.py:Bot", args={args})'.replace("'", '"')


def lines(name):
    return Path(name).read_text().splitlines() if Path(name).exists() else []


def most_in_flight():
    now, most = 0, 0
    for each in lines("flight"):
        most = max(most, now := now + int(each))
    return most


def scores(db=None):
    return sorted((row["seed"], row["policy"], row["score"]) for row in arena.export(db=db))


@pytest.mark.parametrize("game", ["dice(length=3)", "duel", "auction(seats=4, free=True)"])
@pytest.mark.slow
def test_games_are_in_flight_together_and_come_out_as_they_do_alone(paid, game):
    sides, terms = [("a", paid(pause=0.05)), ("b", "bid")], {"game": game, "seeds": range(6)}
    arena.match(*sides, **terms, concurrency=1, db="alone.db")
    assert most_in_flight() == 1
    result = arena.match(*sides, **terms, concurrency=5)
    assert most_in_flight() in (4, 5) and scores() == scores("alone.db")
    assert result.practice_games and not result.failures and arena.verify().passed


def test_each_game_in_flight_has_its_own_modules_folder_and_generators(write):
    source = """
        import asyncio, random
        from pathlib import Path
        seen = []
        class Bot:
            def reset(self, seat):
                seen.clear()
            {} def act(self, observation):
                {}
                seen.append(random.random())
                return sum(seen) * int(Path("scale.txt").read_text())
    """
    write("scale.txt", "3")
    write("slow.py", source.format("async", "await asyncio.sleep(0.01)"))
    write("quick.py", source.replace("{} def", "def").format("pass"))
    assert arena.match("slow.py", "quick.py", **LONG).delta.ties == 24


def test_an_outage_is_never_a_fault_and_changes_no_result(paid):
    steady = arena.match(("a", paid()), "bid", **LONG, db="steady.db")
    flaky = arena.match(("a", paid(flaky=0.3)), "bid", **LONG, time=200)
    assert scores() == scores("steady.db") and flaky.verdict == steady.verdict == "pass"
    assert not flaky.failures and flaky.candidate.ms_per_move < 100


@pytest.mark.slow
def test_a_service_that_stays_down_stops_a_run_that_can_be_resumed(paid, cli, until):
    words = ("match", "bid", paid(pause=0.1), "--game", "duel", "--cohort", "validation:40")
    words += ("--on-fault", "forfeit", "--timeout", 1, "--concurrency", 4)
    Path("down").touch()
    assert "No seed has been spent" in cli(*words, status=2).stderr
    Path("down").unlink()
    process = cli.start(*words)
    until(lambda: len(lines("calls")) > 10)
    Path("down").touch()
    assert re.search(r"has been unavailable for \d+ s.*: HTTP 503", process.communicate()[1])
    assert process.returncode == 2 and arena.show().verdict == "unfinished"
    Path("down").unlink()
    done = cli.json(*words, status=1)
    assert (done["evidence"], done["failures"]) == ("confirmatory", [])
    assert len(lines("calls")) == 80 + 1


def test_a_policy_that_is_not_async_can_be_unavailable_too_unless_it_is_an_entry(
    write, no_quiet_time
):
    source = """
        import arena
        def act(observation, budget):
            budget.charge(tokens=1)
            if not budget.notes:
                budget.notes = {"asked": True}
                raise arena.Unavailable("busy")
            return 2
    """
    write("bots/late.py", source)
    result = arena.match("bots/late.py", "bid", game="duel", seeds=range(2), timeout=0.5)
    assert not result.failures and result.candidate.charges == {"tokens": 2}
    write("r.toml", 'game = "duel"\nfolder = "bots"\nsandbox = false')
    assert arena.match("late", "bid", roster="r.toml", seeds=range(2)).candidate.forfeits == 4


@pytest.mark.slow
def test_after_a_kill_only_the_replies_in_flight_are_paid_for_again(paid, cli, until):
    words = (
        "match",
        f"a={paid(pause=0.05)}",
        "bid",
        "--game",
        "dice(length=12)",
        "--seeds",
        "0:16",
    )
    cli(*words, "--db", "whole.db")
    Path("calls").unlink()
    for calls in (30, 110):
        process = cli.start(*words, "--concurrency", 8)
        until(lambda calls=calls: len(lines("calls")) > calls)
        process.send_signal(signal.SIGKILL)
        process.communicate()
    cli(*words)
    assert scores() == scores("whole.db") and len(lines("calls")) <= 1 + 16 * 12 + 2 * 8


def test_a_spending_limit_is_overrun_by_no_more_than_the_replies_in_flight(paid, sql):
    sides = paid(), paid(level=2)
    with pytest.raises(arena.InputError, match=r"its limit is 10\. Nothing is lost"):
        arena.match(*sides, **LONG, spend_limit={"cost": 10}, concurrency=6)
    assert 40 <= len(lines("calls")) <= 40 + 6
    assert sql("SELECT amount FROM spending WHERE name = 'cost'") == [(len(lines("calls")) / 4,)]
    gates = ["mean(candidate.cost) <= 1", "mean(delta.tokens) >= 0"]
    result = arena.match(*sides, **LONG, spend_limit="cost=100")
    assert len(lines("calls")) == 2 + 2 * 24 * 4 and result.spent["cost"] == 48.5
    assert result.candidate.charges == {"cost": 1, "tokens": 400}
    assert "spent in all: cost 48.50, tokens 19,400" in " ".join(str(result).split())
    assert arena.match(*sides, **LONG, gates=gates).verdict == "pass"
    assert sql("SELECT DISTINCT json_extract(metrics, '$.cost') FROM run_games") == [(1,)]
    plan = arena.plan(result.run, effect=1)
    assert plan.charges["cost"] == 2 * plan.pairs and "Cost" in str(plan)
    assert "Strength against cost" in arena.leaderboard(format="html").text
    assert sql("SELECT count(*) FROM decisions") == [(0,)]
    for limit, cause in {"price=1": "charges no price", "cost": "Malformed spending"}.items():
        with pytest.raises(arena.InputError, match=cause):
            arena.match(*sides, **LONG, spend_limit=limit)


@pytest.mark.slow
def test_paid_games_are_reused_when_seeds_sides_or_gates_change_but_never_to_confirm(paid):
    a, b, c = (paid(level=each) for each in (1, 2, 3))
    arena.tournament(a, b, c, game="duel", cohort="probe:4")
    assert len(lines("calls")) == 3 + 6 * 4 * 2
    assert arena.tournament(a, b, game="duel", cohort="probe:4").reused_games == 8
    assert arena.match(b, a, game="duel", cohort="probe:6").reused_games == 8
    assert arena.match(b, a, game="duel", cohort="probe:6", sprt=(0, 50)).reused_games == 12
    assert len(lines("calls")) == 3 + 6 * 4 * 2 + 8
    for options in ({"cohort": "validation:4"}, {"time": 500}, {"fresh": True}):
        assert not arena.match(b, a, game="duel", **{"cohort": "probe:4"} | options).reused_games


def test_a_bad_answer_forfeits_keeps_its_notes_and_is_not_retried(paid, cli):
    result = arena.match(paid(bad=0.5), "bid", game="duel", seeds=range(12), retries=5)
    assert result.candidate.forfeits == len(result.failures) > 0 == result.candidate.retries
    assert result.candidate.charges["cost"] == 0.25
    assert "reply: GIBBERISH" in cli("replay", "--forfeited").stdout


@pytest.mark.slow
def test_a_crash_of_a_waiting_policy_is_no_score_and_a_retry_goes_on_from_its_moves(
    paid, cli, until
):
    words = ("match", paid(pause=0.1), "bid", "--game", "duel", "--seeds", "0:20")
    words += ("--on-fault", "forfeit", "--concurrency", 2)
    process = cli.start(*words)
    until(lambda: len(lines("calls")) > 4)
    Path("broken").touch()
    assert "INVALID" in process.communicate()[0]
    Path("broken").unlink()
    assert cli.json(*words, "--retry")["candidate"]["forfeits"] == 0
    assert len(lines("calls")) == 1 + 40


@pytest.mark.slow
def test_a_slow_reply_loses_on_the_clock_and_an_opponent_s_death_stops_no_other_game(paid, write):
    slow = arena.match(paid(pause=1), "bid", game="duel", seeds=range(4), clock="0.2+0")
    assert slow.candidate.time_losses == 8
    dying = """
        import os
        class Bot:
            def reset(self, seat):
                self.dies = seat.stream % 5 == 0
            def act(self, observation):
                return os._exit(3) if self.dies else 1
    """
    write("dying.py", dying)
    terms = {"game": "duel", "seeds": range(8), "on_fault": "forfeit"}
    forfeits = [
        arena.match(each, "dying.py", **terms).baseline.forfeits for each in (paid(), "bid")
    ]
    assert forfeits[0] == forfeits[1] > 0


def test_a_study_and_the_checks_make_few_calls(paid, write, cli):
    cli("check", paid(), "--game", "duel")
    assert len(lines("calls")) == 1
    text = f"""
        hypothesis = "More is better."
        game = "dice"
        candidates = ['{paid(level=3)}', '{paid(level=2)}']
        baseline = "bid"
        stages = [{{cohort = "tune:8", select = "mean"}}, {{cohort = "validation:8"}}]
    """
    result = arena.run_study(write("s.toml", text))
    assert len(lines("calls")) == 1 + 2 + 16 + 8 and result.spent["tokens"] == 2600
