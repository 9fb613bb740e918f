"""The pulse: numbers in memory that a worker's processes share with the coordinator. Compiled.

The coordinator reads them to notice a hang, and to say who was running when a worker died.
"""

from typing import Final

BEAT: Final = 0  # holds `MOVE * move + actor`, where the actor is a seat or GAME
SEED: Final = 1  # holds -1 while components are being built
RUNNING: Final = 2  # the process that is running that actor's code
REFEREE: Final = 3  # the process that is running the task
DEADLINE: Final = 4  # when to interrupt a seat whose clock has run out, in microseconds; or 0
TICK: Final = 5  # when the guard last woke, in microseconds
PAUSES: Final = 6  # how often it has woken late, because the processes had been stopped
GUARD: Final = 7  # the guard's process
MEMORY_MB: Final = 8  # the task's `--memory`; or 0
WAIT_MS: Final = 9  # the task's `--timeout`, for a policy's service; or 0
WAITS: Final = 10  # rises while the worker waits for such a service, and so has not hung
LANE: Final = 11  # whose game is running, where many are in flight
PULSE_BYTES: Final = 8 * 12

MAX_SEATS: Final = 100
GAME: Final = MAX_SEATS
MOVE: Final = 128
