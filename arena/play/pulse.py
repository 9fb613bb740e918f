"""The pulse: two numbers in memory that a worker shares with the coordinator. Compiled.

The coordinator reads them to notice a hang, and to say who was running when a worker died.
"""

from typing import Final

BEAT: Final = 0  # holds `MOVE * move + actor`, where the actor is a seat or GAME
SEED: Final = 1  # holds -1 while components are being built

MAX_SEATS: Final = 100
GAME: Final = MAX_SEATS
MOVE: Final = 128
