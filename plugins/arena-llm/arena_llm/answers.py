"""From a reply to an action. It never guesses: a reply names one move exactly, or it is bad."""

import re
from collections.abc import Iterable
from typing import Any, Literal

Kind = Literal["truncated", "empty", "unparsable", "illegal"]
_THOUGHTS = re.compile(r"\A.*</think(?:ing)?>|<think(?:ing)?>.*\Z", re.DOTALL)
_MOVE_LINE = re.compile(r"^[\s>#*_`-]*move[\s*_`]*[:\uff1a](.*)$", re.IGNORECASE | re.MULTILINE)
_DECORATION = re.compile(r"[\s*_`~$\"'\u2018\u2019\u201c\u201d]")
_ENCLOSED = re.compile(r"\[(.*)\]|<(.*)>|\\boxed\{(.*)\}")


class BadAnswer(Exception):
    def __init__(self, kind: Kind, reason: str) -> None:
        super().__init__(reason)
        self.kind = kind


def without_thoughts(reply: str) -> str:
    """Some servers leave a model's reasoning in its reply. A move in there is not its answer."""
    return _THOUGHTS.sub("", reply).strip()


def last_move(reply: str) -> str | None:
    """What follows the last `Move:` that starts a line."""
    found: list[str] = _MOVE_LINE.findall(reply)
    return found[-1] if found else None


def free_text(text: str) -> str:
    return text.strip(" \t\r*_`")


class Choices:
    """A turn's legal actions, each with a name of its own."""

    def __init__(self, observation: Any, legal: Iterable[Any]) -> None:
        self._actions: dict[str, Any] = {}
        words = getattr(observation, "describe_action", str)
        for action in legal:
            name = " ".join(str(words(action)).split())
            self._actions[f"{name} ({action})" if name in self._actions else name] = action

    @property
    def names(self) -> list[str]:
        return list(self._actions)

    def action_of(self, text: str) -> Any:
        """By the strictest reading that fits. Chess has both Bxc3 and bxc3."""
        spellings = {it: it for it in self._actions.values() if isinstance(it, str)} | self._actions
        for read in (str.strip, free_text, _bare, lambda each: _bare(each).casefold()):
            found = [action for name, action in spellings.items() if read(name) == read(text)]
            if found and read(text) and all(each == found[0] for each in found):
                return found[0]
            if found and read(text):
                raise BadAnswer("unparsable", f"{free_text(text)[:80]!r} could be several moves")
        raise BadAnswer("illegal", f"{free_text(text)[:80]!r} is not a legal move")


def _bare(text: str) -> str:
    """Without spaces, Markdown, quotes, brackets around it, or a mark at its end."""
    text = _DECORATION.sub("", text).rstrip(".")
    enclosed = _ENCLOSED.fullmatch(text)
    return ("".join(filter(None, enclosed.groups())) if enclosed else text).rstrip(".!?+#")
