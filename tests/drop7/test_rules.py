"""Position, the simulator, and the rules' invariants."""

import copy
import pickle
from itertools import groupby

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import arena
from arena.drop7 import Position, Rules
from arena.drop7.game import drop7
from builtin_policies.plugin import fair

OPENING = "0" * 42 + "8" * 7


def board(*rows):
    return "".join(rows).rjust(49, "0")


def from_columns(columns):
    """Digits, from seven lists that start at the floor."""
    return "".join(str([*column, *[0] * 7][y]) for y in range(6, -1, -1) for column in columns)


stacks = st.lists(st.lists(st.integers(1, 9), max_size=7), min_size=7, max_size=7)
any_position = st.builds(Position, stacks.map(from_columns), st.integers(1, 7), st.integers(1, 5))


def matches(columns):
    found = set()
    for y in range(7):
        for filled, run in groupby(range(7), key=lambda c, y=y: len(columns[c]) > y):
            run = list(run) if filled else []
            found |= {(c, y) for c in run if columns[c][y] in (len(run), len(columns[c]))}
    return found


def plain_move(columns, disc, rise, column, reveals):
    """The rules on lists, one cell at a time: (digits, points, end)."""
    columns = [[*stack, disc] if c == column else list(stack) for c, stack in enumerate(columns)]
    points = wave = 0
    for rising in [False, True][: 1 + (rise == 1)]:
        if rising:
            if max(map(len, columns)) == 7:
                return from_columns(columns), points, "failed_rise"
            columns, points = [[8, *stack] for stack in columns], points + 17_000
        while gone := matches(columns):
            wave += 1
            points += len(gone) * int(7 * wave**2.5)
            for y, c in [(y, c) for y in range(6, -1, -1) for c in range(7)]:
                hits = len(gone & {(c - 1, y), (c + 1, y), (c, y - 1), (c, y + 1)})
                if y < len(columns[c]) and columns[c][y] > 7 and hits:
                    columns[c][y] = next(reveals) if columns[c][y] + hits > 9 else 9
            columns = [
                [cell for y, cell in enumerate(stack) if (c, y) not in gone]
                for c, stack in enumerate(columns)
            ]
        points += 0 if any(columns) else 70_000
    return from_columns(columns), points, "full_board" if min(map(len, columns)) == 7 else None


@settings(max_examples=400)
@given(stacks, st.integers(1, 7), st.integers(1, 5), st.randoms(use_true_random=True))
def test_bit_planes_agree_with_plain_lists(columns, disc, rise, random):
    position = Position(from_columns(columns), disc, rise)
    reveals = random.choices(range(1, 8), k=56)
    for column in position.legal:
        outcome = Rules().play(position, column, reveals=reveals)
        expected = plain_move(columns, disc, rise, column, iter(reveals))
        assert (outcome.position.board, outcome.points, outcome.end) == expected


@given(any_position, st.integers(-(2**70), 2**70))
def test_a_move_conserves_discs(position, seed):
    for column in position.legal:
        outcome = Rules().play(position, column, seed=seed)
        risen = 7 * (position.rise == 1 and outcome.end != "failed_rise")
        after = outcome.position
        assert sum(after.heights) == sum(position.heights) + 1 + risen - outcome.clears
        covers = [sum(digit > "7" for digit in each.board) for each in (position, after)]
        assert covers[1] == covers[0] + risen - outcome.reveals
        assert Position(after.board, after.next, after.rise) == after


@given(any_position)
def test_mirror_images_play_and_evaluate_alike(position):
    image = position.mirror()
    assert image.heights == position.heights[::-1]
    assert image.mirror() == position
    assert fair().value(image) == pytest.approx(fair().value(position), abs=1e-6)
    for column in position.legal:
        left = Rules().play(position, column, reveals=[3] * 56)
        right = Rules().play(image, 6 - column, reveals=[3] * 56)
        assert (left.position.mirror(), left.points) == (right.position, right.points)


@given(stacks, st.integers(1, 7), st.integers(1, 5))
def test_a_position_reads_back(columns, disc, rise):
    digits = from_columns(columns)
    position = Position(digits, np.int64(disc), rise)
    assert (position.board, position.next, position.rise) == (digits, disc, rise)
    assert position.heights == tuple(map(len, columns))
    assert position.legal == tuple(c for c in range(7) if len(columns[c]) < 7)
    assert "".join(str(position[row, c]) for row in range(7) for c in range(7)) == digits
    twins = [eval(repr(position)), pickle.loads(pickle.dumps(position)), copy.deepcopy(position)]
    assert len({position, *twins}) == 1
    assert position != position.with_next(disc % 7 + 1)
    batch = drop7().batch([position, position.mirror()])
    assert "".join(map(str, batch.boards[0].flat)) == digits
    assert (batch.boards[1] == batch.boards[0, :, ::-1]).all()
    assert (len(batch), batch.next.tolist(), batch.rise.tolist()) == (2, [disc] * 2, [rise] * 2)


def test_a_position_is_immutable_and_prints():
    position = Position(board("0003000", "8889888"), 4, 2)
    for name in ("board", "next", "rise", "heights"):
        with pytest.raises(AttributeError):
            setattr(position, name, 1)
    with pytest.raises(IndexError):
        position[7, 0]
    assert str(position).endswith(". . . 3 . . .\n# # # + # # #\nnext 4, rise in 2")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("888", 1, 1), "49 digits"),
        (("x" + OPENING[1:], 1, 1), "not 'x'"),
        (("\u0663" + OPENING[1:], 1, 1), "a board holds"),
        ((OPENING[::-1], 1, 1), "row 0, column 0 has nothing under it"),
        ((OPENING, 0, 1), "next must be"),
        ((OPENING, True, 1), "next must be"),
        ((OPENING, 1, 6), "rise must be"),
        ((OPENING, 1, 2.0), "rise must be"),
    ],
)
def test_bad_positions(arguments, message):
    with pytest.raises(arena.InputError, match=message):
        Position(*arguments)


def test_a_board_emptied_before_and_after_a_rise_pays_twice():
    assert Rules().play(Position(board(), 1, 1), 3).points == 7 + 70_000 + 17_000
    # After the rise the 7s make a run of seven and the covers crack, but no more.
    outcome = Rules(5).play(Position(board("7777770"), 7, 1), 6)
    assert (outcome.points, outcome.position.board) == (49 + 70_000 + 5, OPENING)


def test_seeds_vary_the_next_disc_and_the_reveals():
    position = Position(board("0000009"), 2, 5)
    outcomes = [Rules().play(position, 6, seed=seed).position for seed in range(400)]
    assert {each.next for each in outcomes} == set(range(1, 8))
    assert {each[6, 6] for each in outcomes} == {0, 2, 3, 4, 5, 6, 7}  # a 1 clears itself


@pytest.mark.parametrize("action", [True, np.True_, 3.0, None, "3", -1, 7, 2**70, [3], np.ones(2)])
def test_illegal_actions(action):
    episode = drop7().start(0)
    with pytest.raises(arena.IllegalAction, match="whole number from 0 to 6"):
        episode.play(action)
    assert episode.observe().board == OPENING


def test_full_columns_and_finished_games_refuse_moves():
    with pytest.raises(arena.IllegalAction, match="column 0 is full"):
        Rules().play(Position("8000000" * 7, 1, 5), 0)
    episode = drop7().start(0)
    while episode.end is None:
        assert type(episode.play(np.int8(episode.observe().legal[0]))) is int
    with pytest.raises(arena.IllegalAction, match="over"):
        episode.play(6)


@given(st.integers(0, 2**32 - 1), st.booleans(), st.randoms(use_true_random=True))
def test_metrics_account_for_the_game(seed, scripted, random):
    game = drop7(rise_bonus=7001, scripted=scripted)
    episode, occupied = game.start(seed), []
    while episode.end is None:
        episode.play(random.choice(episode.observe().legal))
        occupied.append(sum(episode.observe().heights))
        assert set("".join(episode.draw().rows)) <= set(game.tiles)
    metrics, moves = episode.metrics(), len(occupied)
    rises = moves // 5 - (episode.end == "failed_rise")
    assert tuple(metrics) == game.metrics
    assert metrics["rise_points"] == 7001 * rises
    assert metrics["clears"] == 7 + moves + 7 * rises - occupied[-1]
    assert metrics["mean_occupied"] == sum(occupied) / moves
    assert sum(metrics[name] for name in metrics if name.endswith("_points")) == episode.score
