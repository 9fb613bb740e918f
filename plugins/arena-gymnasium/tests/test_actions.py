import msgspec
import numpy as np
import pytest
from arena_gymnasium.actions import convert, converter
from gymnasium import spaces
from gymnasium.utils.env_checker import data_equivalence

import arena

BOX = spaces.Box(-0.1, 0.1, (2,))
THREE = spaces.Discrete(3, start=-1)
BYTES = spaces.Box(0, 255, (1,), np.uint8)
PAIR = spaces.Tuple([THREE, THREE])
NAMED = spaces.Dict(turn=THREE, push=BOX)
EITHER = spaces.OneOf([THREE, BOX])
GRAPH = spaces.Graph(BOX, spaces.Discrete(2))


@pytest.mark.parametrize(
    "space",
    [
        *(BOX, THREE, BYTES, PAIR, NAMED, EITHER, GRAPH),
        spaces.Box(-np.inf, np.inf, (2, 3), np.float64),
        spaces.Box(0, 1, ()),
        spaces.MultiDiscrete([[2, 3], [4, 5]]),
        spaces.MultiBinary(4),
        spaces.Text(5),
        spaces.Sequence(NAMED),
        spaces.Sequence(BOX, stack=True),
        spaces.Dict({1: spaces.Tuple([EITHER, NAMED])}),
    ],
    ids=str,
)
def test_a_stored_action_replays_exactly(space):
    space.seed(0)
    for _ in range(20):
        action = space.sample()
        played, plain = convert(space, action)
        replayed, _ = convert(space, msgspec.msgpack.decode(msgspec.msgpack.encode(plain)))
        assert space.contains(played)
        assert data_equivalence(played, replayed, exact=True)
        assert space.to_jsonable([played]) == space.to_jsonable([action])


@pytest.mark.parametrize(
    ("space", "action", "expected"),
    [
        *((THREE, one, 1) for one in (np.int8(1), np.uint64(1), np.array(1), True, np.True_, 1.0)),
        (BOX, [0.1, 0], np.float32([0.1, 0])),
        (BOX, np.array([-0.1, 0.03]), np.float32([-0.1, 0.03])),
        (BYTES, [255], np.uint8([255])),
        (spaces.MultiBinary(2), np.float32([1, 0]), np.int8([1, 0])),
        (PAIR, np.array([-1, 1]), (-1, 1)),
    ],
)
def test_the_dtype_is_forgiven(space, action, expected):
    assert data_equivalence(convert(space, action)[0], expected, exact=True)


@pytest.mark.parametrize(
    ("space", "action"),
    [
        *((THREE, bad) for bad in (2, -2, 0.5, np.nan, "1", None, [1], 2**70, 1j)),
        *((BOX, bad) for bad in ([0, 0.11], [0, np.nan], 0.0, [[0, 0]], [0, [0]], ["0", "0"])),
        *((spaces.Box(-np.inf, np.inf, (1,)), [bad]) for bad in (np.inf, np.nan, 1e300)),
        *((BYTES, [bad]) for bad in (256, -1, 1.5, np.nan)),
        *((PAIR, bad) for bad in ([0], [0, 0, 0], [0, 2], 0)),
        *((NAMED, bad) for bad in ({"turn": 0}, {"turn": 0, "push": [0, 0], "more": 1}, [0])),
        *((EITHER, bad) for bad in ([2, 0], [-1, [0, 0]], [1, 0])),
        (spaces.MultiDiscrete([2, 2]), [0, 2]),
        (spaces.Text(2), "long"),
        (GRAPH, 3),
    ],
)
def test_an_action_outside_the_space_is_illegal(space, action):
    with pytest.raises(arena.IllegalAction):
        convert(space, action)
    with pytest.raises(arena.IllegalAction):
        converter(space, clip=False)(action)


@pytest.mark.parametrize("space", [BOX, THREE, spaces.Box(-np.inf, np.inf, (2,), np.float64)])
def test_the_short_cuts_agree_with_the_general_conversion(space):
    def outcome(function, *arguments):
        try:
            played, plain = function(*arguments)
            return played, msgspec.msgpack.encode(plain)
        except arena.IllegalAction as error:
            return str(error)

    edges = (0, 0.1, -0.1, np.nextafter(np.float32(0.1), 1), np.inf, -np.inf, np.nan)
    actions = [np.array([0, edge], kind) for edge in edges for kind in (np.float32, np.float64)]
    actions += [kind(number) for number in range(-2, 3) for kind in (int, bool, np.int64)]
    for action in actions:
        short = outcome(converter(space, clip=False), action)
        assert data_equivalence(short, outcome(convert, space, action), exact=True)
        assert not isinstance(action, np.ndarray) or short[0] is not action


def test_boxes_inside_other_spaces_are_clipped():
    convert_action = converter(spaces.Tuple([NAMED, BYTES]), clip=True)
    _, plain = convert_action(({"turn": 1, "push": [5, 0]}, [300]))
    assert plain == [{"turn": 1, "push": [np.float32(0.1), 0]}, [255]]
