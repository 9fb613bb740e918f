"""How long to wait for a policy's service, and when to give it up."""

from __future__ import annotations

import math
import sys
import time
from random import Random

from arena.errors import Unavailable
from arena.hosts.faults import RuleBroken
from arena.hosts.pulse import WAIT_MS

_USUAL_WAIT_SECONDS = 600.0
_FIRST_PAUSE, _LONGEST_PAUSE = 0.25, 30.0
_QUIET_SECONDS, _SECONDS_A_NOTICE = 5.0, 60.0


class Outages:
    """A service is down from its first failure until any game has an answer from it."""

    def __init__(self, pulse: memoryview) -> None:
        self._pulse, self._jitter = pulse, Random()
        self._down_since: dict[str, float] = {}  # by the policy's fingerprint
        self._notice_at = 0.0
        self.longest = math.inf  # that it may be down, if that is less than the timeout

    @property
    def timeout(self) -> float:
        """How long a reply may take, and a service may stay down."""
        return self._pulse[WAIT_MS] / 1000 or _USUAL_WAIT_SECONDS

    def end(self, policy: str) -> None:
        self._down_since.pop(policy, None)

    def pause_after(self, error: Unavailable, policy: str, tries: int) -> float:
        """The seconds until the next try. Raises RuleBroken if there is to be none."""
        now, patience = time.perf_counter(), min(self.timeout, self.longest)
        down = now - self._down_since.setdefault(policy, now)
        if error.retry_after == math.inf:
            raise RuleBroken("unavailable", f"cannot play: {error}")
        if down + (error.retry_after or 0) > patience:
            wait = f", and asks for {error.retry_after or 0:,.0f} s more" * (down <= patience)
            raise RuleBroken(
                "unavailable", f"has been unavailable for {down:,.0f} s{wait}: {error}"
            )
        if down > _QUIET_SECONDS and now > self._notice_at:
            self._notice_at = now + _SECONDS_A_NOTICE
            sys.stderr.write(f"A policy is unavailable, and is being asked again: {error}\n")
        pause = min(_FIRST_PAUSE * 2 ** min(tries, 16), _LONGEST_PAUSE, patience / 4)
        return (error.retry_after or 0) + pause * self._jitter.uniform(0.5, 1)
