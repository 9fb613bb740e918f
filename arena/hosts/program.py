"""`program(command=...)`: a policy in any language, at the other end of lines of JSON."""

from __future__ import annotations

import re
from operator import attrgetter
from typing import Annotated, Any, TypeVar

from msgspec import UNSET, DecodeError, Meta, Struct, json

from arena.hosts.faults import RuleBroken
from arena.hosts.plain import Fields, as_offered, encode
from arena.plugin.budget import Budget, Seat
from arena.plugin.contracts import revision
from arena.plugin.program import BotProgram, Command

Message = TypeVar("Message")
_UNASKED = re.compile(rb'^\{.*"action".*', re.MULTILINE)
_PORTABLE_SEEDS = 2**31  # which every language can hold exactly


class _Ready(Struct):
    ready: bool
    reuse: bool = False
    deterministic: bool = True
    fields: list[str] | None = None


class _Reply(Struct):
    action: Any
    work: Annotated[float, Meta(ge=0, le=2**53)] | None = None
    notes: dict[str, Any] | None = None


class _Budget(Struct, omit_defaults=True):
    work: int | None = None
    time_ms: float | None = None
    clock_ms: float | None = None
    opponent_clock_ms: float | None = None
    increment_ms: float | None = None
    moves_to_go: int | None = None


class _Act(Struct, tag="act"):
    legal: Any
    observation: Any
    budget: _Budget


_READY, _REPLY = json.Decoder(_Ready), json.Decoder(_Reply)
_limits_of = attrgetter(*_Budget.__struct_fields__)


@revision(1)
def program(command: Command, startup: Annotated[float, Meta(gt=0)] = 10.0) -> object:
    """A program in any language that speaks lines of JSON. `arena new-bot` writes a starter.

    command: the program and its arguments.
    startup: the seconds that it may take to say that it is ready.
    """
    return _ProgramPolicy(command, startup)


class _ProgramPolicy:
    """Unless the program asks to be reused, each game gets a new process, so that none leaks."""

    def __init__(self, command: Command, startup: float) -> None:
        self._command, self._startup = command, startup
        self._ready = self._start()
        self._used = False
        self._observed, self._rules = Fields(self._ready.fields), Fields()
        self.deterministic = self._ready.deterministic

    def reset(self, seat: Seat) -> None:
        if self._used and not self._ready.reuse:
            self.close()
            self._start()
        self._used = True
        start = {
            "type": "start",
            "seat": seat.index,
            "seats": seat.seats,
            "random_seed": seat.stream % _PORTABLE_SEEDS,
            "scoring": seat.scoring,
            "rules": self._rules(seat.rules),
        }
        self._program.send(encode(start).decode())

    def act(self, observation: Any, budget: Budget) -> Any:
        limits = _Budget(*_limits_of(budget))
        limits.increment_ms = None if limits.clock_ms is None else limits.increment_ms
        legal = getattr(observation, "legal", UNSET)
        self._refuse_unasked_answer()
        self._program.send(encode(_Act(legal, self._observed(observation), limits)).decode())
        reply = self._receive(_REPLY, '{"action": 3}')
        if reply.work is not None:
            budget.spend(reply.work)
        budget.notes = reply.notes
        return as_offered(reply.action, observation)

    def game_ended(self, end: str, scores: tuple[float, ...]) -> None:
        self._refuse_unasked_answer()
        last = encode({"type": "end", "end": end, "scores": scores}).decode()
        if self._ready.reuse:
            self._program.send(last)
        else:
            self._program.hang_up(last)

    def close(self) -> None:
        self._program.close("")

    def _start(self) -> _Ready:
        self._program = BotProgram(self._command)
        example = '{"ready": true}'
        try:
            if not self._program.answers_within(self._startup):
                raise ValueError(
                    f"{self._program.name} did not write {example} within {self._startup:g} s."
                    " It must write that line first, and flush its output"
                )
            return self._receive(_READY, example)
        except EOFError as error:
            self.close()
            python = any(word.endswith(".py") for word in self._command.argv)
            hint = ". To be a Python policy and not a program, a file must define act()" * python
            output = "".join(f"\n{note}" for note in getattr(error, "__notes__", ()))
            raise ValueError(f"{error} before it wrote {example}{hint}{output}") from None
        except BaseException:
            self.close()
            raise

    def _refuse_unasked_answer(self) -> None:
        """Or it would be taken for its next move."""
        if found := _UNASKED.search(self._program.unread()):
            line = found[0].decode(errors="replace")[:100]
            raise RuleBroken(
                "illegal",
                f"wrote {line!r} when no answer was due. A program answers"
                ' each "act" once, and nothing else',
            )

    def _receive(self, decoder: json.Decoder[Message], example: str) -> Message:
        """A line that is no JSON object is taken for a print, and kept with its stderr."""
        while not (line := self._program.receive().lstrip("\ufeff")).startswith("{"):
            self._program.log(line)
        try:
            return decoder.decode(line)
        except DecodeError as error:
            raise ValueError(
                f"{self._program.name} wrote {line[:100]!r} where a line like {example} was due:"
                f" {error}"
            ) from None
