"""The luck of a finished game: at each chance event, what came less what was to be expected.

Each term has mean zero given all that went before, whatever the values are worth. So has their
sum, for any policy that cannot see the future. Compiled.
"""

from typing import Final, final

from librt.vecs import vec
from mypy_extensions import i64, u64

from arena.drop7.lowlevel import engine
from arena.drop7.lowlevel.afterstates import Appraiser, Fan, move_of
from arena.drop7.lowlevel.deals import MURMUR, Deal, mix

_LUCK_TAG: Final = 0x4C55_434B
_FADE: Final = 100  # moves


@final
class LuckMeter:
    """Replays a game. Luck is in the appraiser's points, and a lost game is worth 0."""

    def __init__(
        self, appraiser: Appraiser, deal: Deal, seed: u64, rise_bonus: u64, max_moves: u64
    ) -> None:
        self._appraiser: Final = appraiser
        self._deal: Final = deal
        self._fan: Final = Fan(appraiser, 0.0)
        self._fan.rise_bonus = rise_bonus
        self._value: Final = vec[float]([0.0])
        self._stream = mix(seed ^ _LUCK_TAG)  # for samples, apart from the game's own
        self._max_moves = max_moves
        self._moves: u64 = 0
        self._board = engine.opening()
        self._rise: u64 = engine.CYCLE

    def play(self, column: u64) -> float:
        """The luck of the next move. It fades near the cap, which leaves no time to cash it in."""
        share = float(i64(min(self._max_moves - self._moves, u64(_FADE)))) / float(_FADE)
        self._moves += 1
        fan, board, rise, disc = self._fan, self._board, self._rise, self._deal.disc(self._moves)
        samples = mix(self._stream + self._moves * MURMUR)
        self._board, points, end, tally = engine.play(
            board, disc, rise, column, self._deal, fan.rise_bonus
        )
        self._rise = engine.next_rise(rise)
        # The disc: its best move, against the best moves of all seven.
        fan.spread(board, rise, samples)
        luck = fan.best(disc) - fan.mean_best()
        if tally[3]:
            # The reveals: what the move led to, against all that it might have.
            fan.spread_disc(board, disc, rise, u64(1) << column, samples, 7)
            luck += float(i64(points)) - fan.means[move_of(disc, column)]
            if end == engine.GOES_ON:
                self._appraiser.ask(self._board, self._rise)
                self._appraiser.answer(self._value)
                luck += self._value[0]
        return share * luck
