"""Arena's own searches, in games whose answers are known."""

import pyspiel
import pytest
from arena_openspiel.views import SearchableView

import arena
from arena.testing import assert_conforms


@pytest.mark.parametrize("spec", ["alphabeta", "alphabeta(depth=9)"])
@pytest.mark.parametrize("seat", [0, 1])
def test_alphabeta_loses_to_no_line_of_play_at_tic_tac_toe(spec, seat):
    rules, policy = arena.load("game", "openspiel:tic_tac_toe").rules, arena.load("policy", spec)

    def results(state):
        if state.is_terminal():
            return {state.returns()[seat]}
        actions = state.legal_actions()
        if state.current_player() == seat:
            actions = [policy.act(SearchableView(rules, state, 0, seat, actions), arena.Budget())]
        return set().union(*(results(state.child(action)) for action in actions))

    for stream in range(5):
        policy.reset(arena.Seat(index=seat, stream=stream, scoring="outcome"))
        assert results(pyspiel.load_game("tic_tac_toe").new_initial_state()) == {0, 1}


@pytest.mark.parametrize(
    ("search", "game"), [("mcts", "catch"), ("alphabeta", "pig(players=3,winscore=12)")]
)
def test_the_searches_keep_the_contract_with_one_seat_or_three(search, game):
    assert_conforms(search, game=f"openspiel:{game}", work=20)


@pytest.mark.slow
def test_mcts_is_not_weaker_than_openspiel_s_at_equal_simulations():
    game = "openspiel:connect_four"
    result = arena.match("mcts", "openspiel_mcts", game=game, work=200, sprt=(-20, 0))
    print(result)
    assert result.verdict == "pass"


@pytest.mark.parametrize(
    ("policy", "game"), [("openspiel_mcts", "connect_four"), ("openspiel_ismcts", "leduc_poker")]
)
@pytest.mark.slow
def test_a_bot_keeps_to_its_count_and_to_its_time(tmp_path, policy, game):
    def row(simulations, time):
        options = {"seeds": range(1), "time": time, "workers": 1, "db": tmp_path / "arena.db"}
        sides = f"{policy}(simulations={simulations})", "random"
        result = arena.match(*sides, game=f"openspiel:{game}", **options)
        assert not result.failures
        return result.candidate

    assert 0 < row(5, time=500).work_per_move <= 5
    assert 5 < row(10**8, time=20).work_per_move < 10**6
