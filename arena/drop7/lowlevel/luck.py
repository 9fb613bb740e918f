"""The luck of a finished game: at each chance event, what came less what was to be expected.

Each term has mean zero given all that went before, whatever the values are worth. So has their
sum, for any policy that cannot see the future. Compiled.
"""

from typing import Final

from librt.vecs import vec
from mypy_extensions import i64, u64

from arena.drop7.lowlevel import engine
from arena.drop7.lowlevel.afterstates import Appraiser, Fan, move_of
from arena.drop7.lowlevel.deals import MURMUR, Deal, mix

_LUCK_TAG: Final = 0x4C55_434B


def luck_of(
    appraiser: Appraiser, deal: Deal, seed: u64, columns: list[int], rise_bonus: u64
) -> float:
    """In the appraiser's points. A lost game is worth 0."""
    fan, value = Fan(appraiser, 0.0), vec[float]([0.0])
    fan.rise_bonus = rise_bonus
    board, rise, luck = engine.opening(), u64(engine.CYCLE), 0.0
    for move in range(u64(1), u64(len(columns)) + 1):
        disc, column = deal.disc(move), u64(columns[i64(move) - 1])
        samples = mix(mix(seed ^ _LUCK_TAG) + move * MURMUR)  # a stream apart from the game's
        # The disc: its best move, against the best moves of all seven.
        fan.spread(board, rise, samples)
        luck += fan.best(disc) - fan.mean_best()
        after, points, end, tally = engine.play(board, disc, rise, column, deal, rise_bonus)
        if tally[3]:
            # The reveals: what the move led to, against all that it might have.
            fan.spread_disc(board, disc, rise, u64(1) << column, samples, 7)
            luck += float(i64(points)) - fan.means[move_of(disc, column)]
            if end == engine.GOES_ON:
                appraiser.ask(after, engine.next_rise(rise))
                appraiser.answer(value)
                luck += value[0]
        board, rise = after, engine.next_rise(rise)
    return luck
