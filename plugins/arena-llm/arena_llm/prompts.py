"""The messages that ask for a move."""

import difflib
import re
from pathlib import Path
from typing import Any

import arena

Message = dict[str, str]
_HOLES = ("rules", "observation", "legal")
_HOLE = re.compile(r"\{\{\s*(\w+)\s*\}\}|\{\s*(\w+)\s*\}")
_SITUATION = "{rules}\n\n{observation}\n\n{legal}"
_FORMAT = "End your reply with one line of this form:\nMove: your move"


class Prompts:
    """Whatever a template leaves out that a model cannot play without is added at its end."""

    def __init__(self, prompt: Path | None, system: Path | None) -> None:
        self._system = _read(system) if system else ""
        self._template = _read(prompt) if prompt else "You are playing a game. Play to win."
        if "observation" not in _holes_in(self._system + self._template):
            self._template += f"\n\n{_SITUATION}"

    def ask_for_a_move_line(self) -> None:
        if "move:" not in (self._system + self._template).lower():
            self._template += f"\n\n{_FORMAT}"

    def messages(self, observation: Any, names: list[str] | None) -> list[Message]:
        rules = getattr(observation, "describe_rules", str)
        between = "\n" if any("," in each or " " in each for each in names or ()) else ", "
        values = {
            "rules": str(rules()),
            "observation": arena.describe(observation),
            "legal": f"Legal moves:\n{between.join(names)}" if names else "",
        }

        def filled(template: str) -> str:
            text = _HOLE.sub(lambda it: values.get(it[1] or it[2], it[0]), template)
            return re.sub(r"\n{3,}", "\n\n", text).strip()

        roles = {"system": self._system, "user": self._template}
        return [{"role": role, "content": filled(it)} for role, it in roles.items() if it]


def correction(reply: str, problem: str) -> list[Message]:
    """Some servers refuse an empty message."""
    return [
        {"role": "assistant", "content": reply.strip() or "(nothing)"},
        {"role": "user", "content": f"That answer was {problem}. Answer again, as was asked."},
    ]


def _read(path: Path) -> str:
    """Braces stay as they are, unless they hold the name of a hole, or nearly so."""
    if not (text := arena.read_text(path).strip()):
        raise ValueError(f"{path.name} is empty. Write a prompt in it, or leave it out.")
    for word in _holes_in(text) - set(_HOLES):
        meant = {"legal_moves": "legal", "legal_actions": "legal", "board": "observation"}
        meant |= {"state": "observation", "obs": "observation", **{it: it for it in _HOLES}}
        if near := difflib.get_close_matches(word.lower(), meant, 1, 0.8):
            raise ValueError(f"{path.name} has {{{word}}}. Write {{{meant[near[0]]}}}.")
    return text


def _holes_in(text: str) -> set[str]:
    return {double or single for double, single in _HOLE.findall(text)}
