"""A Python policy that is built and played inside a sandbox, as a program would be.

Requests go in pickled. Answers come out as plain data, since a pickle could run code out here.
"""

from __future__ import annotations

import json
import os
import pickle
import sys
from base64 import b64decode, b64encode
from pathlib import Path
from typing import Any

from msgspec import Struct, msgpack
from msgspec.structs import replace

from arena.errors import ErrorElsewhere
from arena.plugin.budget import Budget, Seat
from arena.plugin.program import Command
from arena.plugin.tracebacks import users_traceback
from arena.specs.plain import as_offered, plain
from arena.specs.recipe import Recipe
from arena.specs.sandbox import arena_itself, confined, files_of

_START = (
    "import json, sys; sys.path[:] = json.loads(sys.argv[1]); "
    "from arena.specs.sandboxed_policy import serve; serve()"
)


class _Answer(Struct, array_like=True):
    value: Any = None
    spent: int | None = None
    notes: dict[str, Any] | None = None
    error: str | None = None
    traceback: str = ""


class _Declared(Struct):
    """All that it may say of itself. It cannot ask for hidden state, or be excused its budget."""

    deterministic: bool
    needs_budget: bool
    batch_size: int | None
    acts_alone: bool


class SandboxedPolicy:
    def __init__(self, recipe: Recipe) -> None:
        argv = [sys.executable, "-Puc", _START, json.dumps(list(map(str, sys.path)))]
        readable = [*arena_itself(), *files_of(recipe)]
        argv = confined(argv, cwd=recipe.cwd, hidden=recipe.sandbox or [], readable=readable)
        self._program = Command(tuple(argv), name="its sandbox", log=recipe.log).start()
        try:
            answer = self._ask("build", replace(recipe, sandbox=None, log=None))
            declared = msgpack.decode(msgpack.encode(answer.value), type=_Declared)
        except BaseException:
            self.close()
            raise
        self.deterministic, self.needs_budget = declared.deterministic, declared.needs_budget
        if declared.acts_alone:
            self.act = self._act
        if declared.batch_size:
            self.act_batch, self.batch_size = self._act_batch, declared.batch_size

    def reset(self, seat: Seat) -> None:
        self._ask("reset", seat)

    def game_ended(self, end: str, scores: tuple[float, ...]) -> None:
        self._ask("game_ended", end, scores)

    def close(self) -> None:
        self._program.close("")

    def _act(self, observation: Any, budget: Budget) -> Any:
        return as_offered(self._choose("act", observation, budget), observation)

    def _act_batch(self, observations: Any, budget: Budget) -> Any:
        return self._choose("act_batch", observations, budget)

    def _choose(self, method: str, observation: Any, budget: Budget) -> Any:
        answer = self._ask("choose", method, observation, budget)
        budget.notes = answer.notes
        if answer.spent is not None:
            budget.spend(answer.spent)
        return answer.value

    def _ask(self, *request: object) -> _Answer:
        self._program.send(b64encode(pickle.dumps(request)).decode())
        answer = msgpack.decode(b64decode(self._program.receive()), type=_Answer)
        if answer.error is not None:
            raise ErrorElsewhere(answer.error, answer.traceback)
        return answer


class _Inside:
    """Its methods are the requests."""

    def build(self, recipe: Recipe) -> _Answer:
        from arena.specs.build import Built  # which imports this module

        self._built = built = Built(recipe)
        traits, acts_alone = built.traits, callable(getattr(built.component, "act", None))
        return _Answer(
            _Declared(traits.deterministic, traits.needs_budget, traits.batch_size, acts_alone)
        )

    def reset(self, seat: Seat) -> _Answer:
        if reset := self._built.policy.reset:
            reset(seat)
        return _Answer()

    def choose(self, method: str, observation: Any, budget: Budget) -> _Answer:
        action = getattr(self._built.component, method)(observation, budget)
        return _Answer(action, budget.spent, budget.notes)

    def game_ended(self, end: str, scores: tuple[float, ...]) -> _Answer:
        if callable(ended := self._built.policy.game_ended):
            ended(end, scores)
        return _Answer()


def serve() -> None:
    requests, answers = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb", buffering=0)
    os.dup2(2, 1)
    with Path(os.devnull).open() as nothing:
        os.dup2(nothing.fileno(), 0)
    inside = _Inside()
    while line := requests.readline().strip():
        try:
            name, *arguments = pickle.loads(b64decode(line))
            answer = msgpack.encode(getattr(inside, name)(*arguments), enc_hook=plain)
        except (Exception, SystemExit) as error:
            text = "".join(users_traceback(error).format())
            sys.stderr.write(text)
            summary = f"{type(error).__name__}: {error}"
            answer = msgpack.encode(_Answer(error=summary, traceback=text))
        answers.write(b64encode(answer) + b"\n")
