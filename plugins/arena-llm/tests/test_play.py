"""Whole runs against a mock server."""

import signal
import subprocess
import sys
import threading
import time
from pathlib import Path

import pytest

import arena

TOE = {"game": "openspiel:tic_tac_toe", "cohort": "probe:16"}
KEY = "planted-Key-8f3a1c"


def command(*words):
    return [sys.executable, "-Pm", "arena", *map(str, words)]


def games(db=None):
    keys = ("seed", "policy", "actions", "end", "score")
    return sorted(repr([row[key] for key in keys]) for row in arena.export(db=db))


def wait_for(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


@pytest.mark.slow
def test_trouble_and_an_outage_change_no_game_and_no_verdict(mock):
    sides = ("model", mock.spec("any")), "random"
    mock.garbage = 0.3
    steady, billed = arena.match(*sides, **TOE, db="steady.db"), mock.billed

    def outage():
        wait_for(lambda: mock.billed > billed + 40)
        mock.down = True
        time.sleep(1.5)
        mock.down = False

    mock.latency, mock.trouble = 0.02, 0.2
    (thread := threading.Thread(target=outage)).start()
    troubled = arena.match(*sides, **TOE)
    thread.join()
    assert games() == games("steady.db") and troubled.verdict == steady.verdict
    assert mock.billed == 2 * billed and len(mock.requests) > mock.billed + 20
    assert troubled.spent["cost"] == pytest.approx(0.2 * billed)
    charges = troubled.candidate.charges
    kinds = [charges[it] for it in ("truncated", "empty", "unparsable", "illegal")]
    assert min(kinds) > 0 and sum(kinds) == charges["bad_answers"]
    assert {it.kind for it in troubled.failures} == {"illegal"}


@pytest.mark.slow
def test_a_kill_and_a_spending_limit_cost_only_the_replies_in_flight(mock):
    words = ["match", f"m={mock.spec('any')}", "random", "--game", TOE["game"], "--seeds", "0:16"]
    words += ["--concurrency", 6]
    mock.garbage = 0.3
    subprocess.run(command(*words, "--db", "whole.db"), capture_output=True)
    whole, mock.billed, mock.latency = mock.billed, 0, 0.05
    done = subprocess.run(
        command(*words, "--spend-limit", "cost=6"), capture_output=True, text=True
    )
    assert done.returncode == 2 and 30 <= mock.billed <= 30 + 6, done.stderr
    with subprocess.Popen(command(*words)) as process:
        wait_for(lambda: mock.billed > 70)
        process.send_signal(signal.SIGKILL)
    subprocess.run(command(*words), capture_output=True)
    assert games() == games("whole.db") and whole <= mock.billed <= whole + 6


def test_a_bad_answer_gets_its_further_tries_and_its_replay_shows_them_all(mock):
    mock.script = ["Pass?"]
    result = arena.match(
        mock.spec(more=", further_tries=2"), "random", **TOE | {"cohort": "probe:1"}
    )
    assert result.candidate.forfeits == 2 and result.candidate.charges["unparsable"] == 3
    assert max(len(it["messages"]) for it in mock.requests) == 5
    shown = subprocess.check_output(command("replay", "--forfeited"), text=True)
    assert all(it in shown for it in ("Legal moves:", "reply 3: Pass?", "was unparsable"))


@pytest.mark.parametrize(
    ("answer", "cause"),
    [
        ((401, {"error": {"message": f"Bad key {KEY}"}}), r"Bad key \[credential\]. Check the key"),
        ((404, {"error": {"message": "No such model"}}), "No such model. Check the model's name"),
        ((400, {"error": {"message": "Too many tokens"}}), "HTTP 400.*Too many tokens"),
        ((429, {"error": {"message": "Pay up", "code": "insufficient_quota"}}), "Pay up"),
    ],
)
@pytest.mark.slow
def test_what_waiting_cannot_mend_stops_the_run_at_once(mock, monkeypatch, answer, cause):
    monkeypatch.setenv("MINE", KEY)
    spec, mock.script = mock.spec(more=', key_variable="MINE"'), ["Move: x(0,0)", answer]
    with pytest.raises(arena.InputError, match=f"(?s){cause}.*not scored"):
        arena.match(spec, "random", **TOE, concurrency=2)
    assert len(mock.requests) <= 3 and mock.keys == {f"Bearer {KEY}"}
    monkeypatch.setenv("MINE", "rotated-Key-0000")
    mock.script = []
    assert not arena.match(spec, "random", **TOE).failures and len(arena.runs().runs) == 1
    assert not any(KEY.encode() in it.read_bytes() for it in Path().rglob("*") if it.is_file())


def test_a_request_that_hangs_is_asked_again(mock):
    mock.delays = [0, 0, 4]
    result = arena.match(mock.spec(), "random", game=TOE["game"], seeds=range(2), timeout=1.5)
    assert not result.failures and result.pairs == 2


def test_replies_that_are_empty_or_uncounted_still_reach_a_spending_limit(mock):
    mock.script = [(200, {"choices": [], "usage": {"prompt_tokens": 1000}})]
    mock.script += [(200, {"choices": [{"message": {"content": "Move: 9"}}]})]
    spec = f'llm(model="first", base_url="{mock.url}")'
    with pytest.raises(arena.InputError, match="has spent tokens="):
        arena.match(spec, "random", **TOE, concurrency=2, spend_limit="tokens=2000")
    shown = arena.show()
    assert 2000 <= shown.spent["tokens"] < 3000 and "Spent" in str(shown)
    assert shown.spent["estimated_replies"] == len(mock.requests) - 1


def test_bad_settings_are_refused_before_any_request(mock, monkeypatch):
    for spec, options, cause in [
        ('llm(model="m", base_url="https://llm.invalid/v1")', {}, r"\$OPENAI_API_KEY is not set"),
        ('llm(model="m", base_url="localhost:8080")', {}, "base_url is an address"),
        (mock.spec().replace('"output"', '"ouput"'), {}, "prices: .*ouput"),
        (mock.spec(), {"game": "gymnasium:Pendulum-v1"}, "needs a list"),
        (f'llm(model="m", base_url="{mock.url}")', {"spend_limit": "cost=1"}, "charges no cost"),
    ]:
        with pytest.raises(arena.InputError, match=cause):
            arena.match(spec, "random", **TOE | options)
    assert not mock.requests


@pytest.mark.slow
def test_prompts_are_a_group_and_they_and_a_parser_are_in_the_fingerprint(mock):
    Path("parse.py").write_text("def move(reply):\n    return reply.rpartition('`')[0][-1:]")
    for name in ("a", "b"):
        Path(f"{name}.txt").write_text(f"Be {name}.")
    policy = mock.spec(more=', prompt="{member}", parser="parse.py:move"')
    Path("r.toml").write_text(f"[sides.polite]\npolicy = '{policy}'\nmembers = '?.txt'")
    terms = {"roster": "r.toml", "game": "gymnasium:CartPole-v1", "seeds": range(2), "max_moves": 3}
    assert arena.match("polite", "random", **terms).standings.policies[0].mean_moves == 3
    Path("b.txt").write_text("Be brief.")
    assert arena.match("polite", "random", **terms).reused_games == 4
    Path("parse.py").write_text("def move(reply):\n    return 1")
    assert arena.match("polite", "random", **terms).reused_games == 2


@pytest.mark.slow
def test_the_path_of_the_readme_reaches_a_verdict_and_a_page(mock, monkeypatch):
    monkeypatch.setenv("OPENAI_BASE_URL", mock.url)
    readme = (Path(__file__).parents[3] / "README.md").read_text().replace("\\\n", "")
    [line] = [each for each in readme.splitlines() if each.startswith("arena match large=")]
    done = subprocess.run(command(*line.split()[1:]), capture_output=True, text=True)
    assert "Verdict: INCONCLUSIVE" in done.stdout and "tokens" in Path("page.html").read_text()


@pytest.mark.slow
def test_the_guide_ends_with_a_verdict_and_its_cost(mock, run_guide, monkeypatch):
    monkeypatch.setenv("OPENAI_BASE_URL", mock.url)
    printed = " ".join(run_guide("guides/prompts.md").split())
    assert "(confirmatory)" in printed and "Cost about cost" in printed
    spent = (arena.show(it.run).spent["tokens"] for it in arena.runs().runs)
    assert sum(spent) == 120 * mock.billed
    assert "Strength against cost" in Path("page.html").read_text()
