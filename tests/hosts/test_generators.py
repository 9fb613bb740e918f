"""Two users of one process draw what each would have drawn alone."""

import random

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from arena.hosts.generators import OwnGenerators, generators_kept
from arena.hosts.isolation import seed_generators

DRAWS = {
    "nothing": lambda: None,
    "uniform": lambda: (random.random(), np.random.random()),
    "normal": lambda: (random.gauss(), np.random.normal()),
    "a word short of a refill": lambda: (random.getrandbits(32 * 623), np.random.bytes(4 * 623)),
    "a word": lambda: (random.getrandbits(32), np.random.bytes(4)),
}
draws = st.sampled_from(list(DRAWS))


def alone(stream, names):
    seed_generators(stream)
    return [DRAWS[name]() for name in names]


@given(st.lists(st.tuples(draws, draws), min_size=1, max_size=12))
def test_a_game_and_a_policy_that_take_turns_do_not_disturb_each_other(turns):
    own = OwnGenerators().around
    seed_generators(1)
    own(seed_generators)(2)
    drawn = [(DRAWS[game](), own(DRAWS[policy])()) for game, policy in turns]
    by_game, by_policy = map(list, zip(*drawn, strict=True))
    assert by_game == alone(1, [game for game, _ in turns])
    assert by_policy == alone(2, [policy for _, policy in turns])


def test_a_kind_of_generator_that_the_user_chose_is_kept():
    usual = np.random.get_bit_generator()
    np.random.set_bit_generator(np.random.PCG64(3))
    try:
        with generators_kept():
            seed_generators(1)
        assert np.random.random() == np.random.Generator(np.random.PCG64(3)).random()
    finally:
        np.random.set_bit_generator(usual)
