"""The errors that Arena raises on purpose."""

from collections.abc import Iterable
from difflib import get_close_matches


class InputError(ValueError):
    """Bad usage or input. The message names the cause and the fix; commands exit with 2."""


class MissingMethod(InputError):
    """A component lacks the method that its kind needs, and so may be of another kind."""


class IllegalAction(ValueError):
    """Raised by an episode for an action that its rules do not allow.

    Where several seats move at once, `seat` says whose action it was, or lists all at fault.
    """

    seat: int | list[int] | None = None

    def __init__(self, *args: object, seat: int | list[int] | None = None) -> None:
        super().__init__(*args)
        self.seat = seat


class Unavailable(Exception):
    """Raised by a policy whose service is down. The move is asked again later, and is no fault.

    `retry_after` is the least seconds to wait. With `math.inf`, the run stops at once.
    """

    def __init__(self, reason: object = "", retry_after: float | None = None) -> None:
        super().__init__(reason)
        self.retry_after = None if retry_after is None else float(retry_after)


class Interrupted(KeyboardInterrupt):
    """Ctrl-C, after a run had been registered. Its arguments are flags that resuming needs."""


def suggest(word: str, choices: Iterable[str]) -> str:
    """A sentence that offers the nearest spelling of `word`, or else lists the choices."""
    by_folded = {choice.lower(): choice for choice in sorted(choices)}
    if nearest := get_close_matches(word.lower(), by_folded, n=1):
        return f"Did you mean {by_folded[nearest[0]]!r}?"
    if not by_folded:
        return "There are none."
    names = list(by_folded.values())
    return f"Choose from: {', '.join(names[:30])}{', ...' if names[30:] else '.'}"
