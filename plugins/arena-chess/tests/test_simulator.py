import pickle
from collections import Counter

import chess
import pytest
from arena_chess.adjudication import Adjudication
from arena_chess.episode import Episode
from arena_chess.shortcut import guess

import arena
from arena.testing import assert_conforms

KIWIPETE = "r3k2r/p1ppqpb1/bn2pnp1/3PN3/1p2P3/2N2Q1p/PPPBBPPP/R3K2R w KQkq - 0 1"


def position(fen, *moves):
    episode = Episode(fen, Adjudication())
    for move in moves:
        episode.play(move)
    return episode.observe()


def test_it_counts_the_known_number_of_lines():
    def perft(state, depth):
        return sum(perft(state.after(it), depth - 1) for it in state.legal) if depth else 1

    assert perft(pickle.loads(pickle.dumps(position(KIWIPETE).simulator())), 2) == 2_039


def test_it_remembers_repetitions_and_its_branches_keep_apart():
    shuffle = ["g1f3", "g8f6", "f3g1", "f6g8"]
    state = position(chess.STARTING_FEN, *shuffle, *shuffle[:2]).simulator()
    for _ in range(3):
        following = state.after("f3g1")
        assert (following.end, following.after("f6g8").end) == (None, "repetition")


def test_a_rollout_s_guesses_are_even_over_the_ordinary_moves():
    seen = position(KIWIPETE)
    counts = Counter(guess(seen.squares, True, seed * 104_729) for seed in range(9_200))
    assert set(counts) == set(seen.legal) - {"e1g1", "e1c1"}
    assert 120 < min(counts.values()) <= max(counts.values()) < 300
    assert {seen.simulator().rollout(seed)[0] for seed in range(60)} == {0, 0.5, 1}


def test_alphabeta_finds_a_mate_in_two():
    policy = arena.load("policy", "alphabeta(depth=3, leaf=chess_material)")
    policy.reset(arena.Seat(scoring="outcome"))
    assert policy.act(position("kbK5/pp6/1P6/8/8/8/8/R7 w - - 0 1"), arena.Budget()) == "a1a6"


@pytest.mark.slow
def test_a_search_with_material_keeps_its_contract_and_beats_random_play():
    assert_conforms("alphabeta(depth=1, leaf=chess_material)")
    spec = "alphabeta(depth=2, leaf=chess_material)"
    assert arena.match(spec, "random", seeds=range(8), workers=1).candidate.mean_score > 0.8
