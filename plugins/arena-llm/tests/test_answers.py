from types import SimpleNamespace

import pytest
from arena_llm.answers import BadAnswer, Choices, last_move, without_thoughts
from arena_llm.prompts import Prompts

import arena


def read(reply, choices):
    return choices.action_of(last_move(without_thoughts(reply)))


def first_turn(spec):
    episode = arena.load("game", spec).start(1)
    return episode.observe(episode.to_act[0]) if hasattr(episode, "to_act") else episode.observe()


@pytest.mark.parametrize(
    "reply",
    [
        "Move: Nf3",
        "Move: e4\nNo, wait.\n\n**Move:** `nf3`.\r\n",
        "### MOVE : [g1f3]",
        "<think>\nMove: e4\n</think>\n> move: **Nf3!**",
    ],
)
def test_the_last_move_line_counts_whatever_its_case_spaces_and_markdown(reply):
    position = first_turn("chess(plies=0)")
    assert read(reply, Choices(position, position.legal)) == "g1f3"


def test_a_move_is_never_guessed():
    choices = Choices(SimpleNamespace(), ["Bxc3", "bxc3", "e4", 1, 10])
    assert [choices.action_of(it) for it in ("Bxc3+", " bxc3", "10")] == ["Bxc3", "bxc3", 10]
    for text, kind in {
        "BXC3": "unparsable",
        "e4 or bxc3": "illegal",
        "I play e4": "illegal",
    }.items():
        with pytest.raises(BadAnswer) as error:
            choices.action_of(text)
        assert error.value.kind == kind
    assert last_move("My best move: e4. I would play e4.") is None
    assert last_move(without_thoughts("<think>\nMove: e4")) is None


@pytest.mark.parametrize(
    "game",
    ["drop7", "chess", "kuhn"]
    + [f"openspiel:{it}" for it in ("backgammon", "leduc_poker", "go", "liars_dice", "goofspiel")],
)
def test_games_describe_themselves_and_every_name_reads_back_as_its_action(game):
    seen = first_turn(game)
    choices = Choices(seen, seen.legal)
    assert [choices.action_of(f"**{it}**") for it in choices.names] == list(seen.legal)
    [message] = Prompts(None, None).messages(seen, choices.names)
    assert (
        arena.describe(seen).strip() in message["content"] and "object at" not in message["content"]
    )
    assert ("The game is" in message["content"]) == (game != "kuhn")


def test_a_template_keeps_its_other_braces_and_its_slips_are_named(tmp_path):
    (file := tmp_path / "p.txt").write_text('\ufeffSay {"a": 1} \\boxed{x}.\r\n{{ observation }}')
    [message] = Prompts(file, None).messages("{legal}", ["a"])
    assert message["content"] == 'Say {"a": 1} \\boxed{x}.\n{legal}'
    file.write_text("{observation} {legal_moves}")
    with pytest.raises(ValueError, match=r"has \{legal_moves\}. Write \{legal\}"):
        Prompts(file, None)
