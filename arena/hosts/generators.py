"""Gives a game, and each seat, global random generators that nothing else can disturb."""

from __future__ import annotations

import contextlib
import random
import sys
from collections.abc import Callable, Iterator
from typing import Any

from arena.hosts.isolation import seed_generators
from arena.plugin.budget import Seat


class OwnGenerators:
    """For a policy that shares its process: its generators are in place only while it runs."""

    def __init__(self) -> None:
        self._own, self._outer = _Generators(), _Generators()

    def around(self, function: Callable[..., Any]) -> Callable[..., Any]:
        own, outer = self._own, self._outer

        def with_own_generators(*arguments: Any) -> Any:
            outer.put_aside()
            own.put_back()
            try:
                return function(*arguments)
            finally:
                own.put_aside()
                outer.put_back()

        return with_own_generators


def seeding(reset: Callable[[Seat], object] | None) -> Callable[[Seat], None]:
    """A `reset` that first seeds the global generators from the seat's stream."""

    def seed_and_reset(seat: Seat) -> None:
        seed_generators(seat.stream)
        if reset:
            reset(seat)

    return seed_and_reset


@contextlib.contextmanager
def generators_kept() -> Iterator[None]:
    """For a game that is started in the user's own process, whose generators are not Arena's."""
    outer = _Generators()
    outer.put_aside()
    try:
        yield
    finally:
        outer.put_back()


class _Generators:
    """One user's states of `random`, and of NumPy and PyTorch once they are imported.

    To read a Mersenne Twister's state takes ten times as long as to set it, and most moves draw
    nothing. So one word is drawn first. If it is the word that the kept state would give next,
    that state still holds. If not, the state is read, and moved back by the word. A spare normal
    deviate can be used up without a draw, so a state that holds one is always read again.
    """

    def __init__(self) -> None:
        self._python: Any = None
        self._numpy: Any = None
        self._numpy_bits: Any = None
        self._torch: Any = None
        self._python_word = self._numpy_word = -1

    def put_aside(self) -> None:
        """Leaves the generators unfit for use until some state is put back."""
        word = random.getrandbits(32)
        if word != self._python_word:
            version, words, spare = random.getstate()
            self._python = version, (*words[:-1], words[-1] - 1), spare
            self._python_word = word if spare is None else -1
        if numpy := sys.modules.get("numpy.random"):
            self._put_numpy_aside(numpy)
        if torch := sys.modules.get("torch"):
            self._torch = torch.get_rng_state()

    def _put_numpy_aside(self, numpy: Any) -> None:
        bits = self._numpy_bits = numpy.get_bit_generator()
        if not isinstance(bits, numpy.MT19937):
            self._numpy, self._numpy_word = numpy.get_state(legacy=False), -1
        elif (word := bits.random_raw()) != self._numpy_word:
            name, words, position, has_spare, spare = numpy.get_state()
            self._numpy = name, words.tolist(), position - 1, has_spare, spare
            self._numpy_word = -1 if has_spare else word

    def put_back(self) -> None:
        if self._python:
            random.setstate(self._python)
        if self._numpy:
            numpy = sys.modules["numpy.random"]
            numpy.set_bit_generator(self._numpy_bits)
            numpy.set_state(self._numpy)
        if self._torch is not None:
            sys.modules["torch"].set_rng_state(self._torch)
