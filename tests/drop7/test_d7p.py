"""D7P: the parser, the server's replies, and the policy against real programs."""

import contextlib
import sys
from types import SimpleNamespace

import pytest
from hypothesis import given
from hypothesis import strategies as st

import arena
from arena.drop7.d7p import d7p, parse_position, position_line, replies
from arena.drop7.game import drop7
from builtin_policies.plugin import centre, random

OPENING = "0" * 42 + "8" * 7
STAND_IN = """
import sys
public, answer = sys.argv[1:]
for line in sys.stdin:
    word = line.split()[0]
    if word == "d7p":
        print(f"Welcome!\\n\\nid name x\\nid public-information {public}\\nd7pok", end="\\r\\n")
    elif word == "isready":
        print("readyok")
    elif word == "go" and answer == "crash":
        sys.exit(9)
    elif word == "go":
        print(f"info bestmove 6\\n{answer}")
    sys.stdout.flush()
"""


def stand_in(answer, public="true"):
    command = arena.Command((sys.executable, "-c", STAND_IN, public, answer))
    return contextlib.closing(d7p(command))


@given(st.data())
def test_positions_survive_the_wire_in_any_order(positions, data):
    position = data.draw(st.sampled_from(positions))
    words = position_line(position).split()[1:]
    pairs = data.draw(st.permutations([words[0:2], words[2:4], words[4:6]]))
    assert parse_position([word for pair in pairs for word in pair]) == position


words = st.sampled_from(["position", "go", "startpos", "board", "next", "rise", "1", "8", OPENING])


@given(st.lists(st.lists(words | st.text(), max_size=8).map(" ".join)))
def test_no_input_stops_the_server(lines):
    lines = [line for line in lines if line.split()[:1] != ["quit"]]
    last = ["position startpos rise 2 next 1", "go"]
    *others, final = replies(centre(), "centre", lines + last)
    assert final == "bestmove 3"
    assert all(len(reply.splitlines()) == 1 for reply in others)


@given(st.integers(0, 5), st.text(min_size=1).filter(lambda word: word not in list("1234567")))
def test_a_position_with_one_bad_word_is_refused(place, word):
    good = ["board", OPENING, "next", "4", "rise", "5"]
    bad = [*good[:place], word + "?", *good[place + 1 :]]
    for broken in (bad, good[:place] + good[place + 1 :], good + good[2:4]):
        with pytest.raises(arena.InputError):
            parse_position(broken)


def test_a_conversation():
    lines = [
        *["d7p", "", "isready", "go", "hello there"],
        *[f"position board {'0008000' * 7} next 1 rise 5", "position next 1 startpos rise 1", "go"],
        *[f"position board {'8' * 49} next 1 rise 5", "go", "quit", "isready"],
    ]
    said = [" ".join(reply.split()[:2]) for reply in replies(centre(), "centre", lines)]
    assert said == [
        *["id name", "id family", "id public-information", "d7pok", "readyok"],
        *["info error", "info unknown", "info error", "bestmove 2", "bestmove none"],
    ]


def test_one_position_gets_one_column(positions):
    lines = [line for position in positions for line in (position_line(position), "go")]
    said = list(replies(random(), "random", lines * 2))
    assert said[: len(positions)] == said[len(positions) :]
    assert len(set(said)) == 7


def test_a_served_policy_cannot_answer_junk():
    policy = SimpleNamespace(act=lambda position, budget: "3\nbestmove 4")
    error, move = replies(policy, "junk", ["position startpos next 1 rise 1", "go"])
    assert error.startswith("info error")
    assert move == "bestmove none"


@pytest.mark.parametrize(("public", "reads_hidden"), [("true", False), ("false", True)])
def test_a_program_plays(positions, public, reads_hidden):
    with stand_in("bestmove  2 ", public) as policy:
        assert (policy.metered, policy.reads_hidden) == (False, reads_hidden)
        assert [policy.act(position, arena.Budget()) for position in positions[:3]] == [2, 2, 2]


@pytest.mark.parametrize("answer", ["none", "", "7", "-1", "3.0", "\u0663", "three"])
def test_junk_is_an_illegal_action(answer):
    episode = drop7().start(0)
    with stand_in(f"bestmove {answer}") as policy, pytest.raises(arena.IllegalAction):
        episode.play(policy.act(episode.observe(), arena.Budget()))


def test_programs_that_die(positions):
    with stand_in("crash") as policy, pytest.raises(EOFError, match="status 9"):
        policy.act(positions[0], arena.Budget())
    with pytest.raises(ValueError, match="status 0, before it had answered"):
        d7p(arena.Command((sys.executable, "-c", "print('hello')")))
