"""The oracle, against brute force."""

import itertools

import pytest

import arena
from arena.drop7.game import drop7
from arena.testing import assert_conforms
from builtin_policies.plugin import oracle

GAME = drop7(rise_bonus=50, scripted=True)


def seated(policy, episode):
    policy.reset(arena.Seat(rules=episode.rules, hidden=episode.hidden()))
    return policy


def worth(seed, columns, reward):
    """Moves survived and then the reward, by replaying the real game."""
    episode, survived = GAME.start(seed), 0
    for column in columns:
        if episode.end:
            break
        if column not in episode.observe().legal:
            return (-1, 0)
        episode.play(column)
        survived += episode.end is None
    return survived, episode.score if reward == "points" else episode.metrics()["clears"]


@pytest.mark.parametrize("reward", ["clears", "points"])
def test_every_move_starts_a_best_line(reward):
    episode, played = GAME.start(3), []
    policy = seated(oracle(3, reward), episode)
    while episode.end is None and len(played) < 60:
        column = policy.act(episode.observe(), arena.Budget())
        lines = {
            line: worth(3, [*played, *line], reward)
            for line in itertools.product(range(7), repeat=3)
        }
        assert max(lines[line] for line in lines if line[0] == column) == max(lines.values())
        played.append(episode.play(column))
    assert episode.metrics()["reveals"] > 30


def test_it_looks_no_further_than_the_round(round_file):
    episode = drop7(rounds=[round_file(maximumMoves=3)]).start(0)
    policy = seated(oracle(30), episode)
    while episode.end is None:
        budget = arena.Budget()
        episode.play(policy.act(episode.observe(), budget))
    assert (episode.end, budget.spent) == ("cap", 7)


@pytest.mark.parametrize("limits", [{"work": 0}, {"work": 500}, {"time_ms": 5}])
def test_budgets_stop_a_horizon_that_would_never_end(limits):
    episode = GAME.start(1)
    policy = seated(oracle(30), episode)
    for _ in range(8):
        budget = arena.Budget(**limits)
        episode.play(policy.act(episode.observe(), budget))
        assert budget.work is None or budget.spent == budget.work


def test_a_seeded_game_is_refused_with_the_fix():
    with pytest.raises(arena.InputError, match=r"drop7\(scripted=true\)"):
        seated(oracle(), drop7().start(0))


def test_a_position_from_elsewhere_is_refused(positions):
    with pytest.raises(arena.InputError, match="every move from the opening"):
        seated(oracle(), GAME.start(0)).act(positions[9], arena.Budget())


def test_it_passes_the_contract_checks():
    assert_conforms("oracle(horizon=3)", game="drop7(scripted=true)")
