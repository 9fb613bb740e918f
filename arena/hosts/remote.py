"""A Python policy in another process, which is its own or a sandbox's: the one protocol for both.

A request is a pickled call of a `Guest` method. An answer is a status and a value.
"""

from __future__ import annotations

import functools
import io
import pickle
import sys
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, Protocol

from msgspec import Struct, convert, to_builtins
from msgspec.structs import replace

from arena.errors import IllegalAction, Unavailable
from arena.hosts.faults import CannotCross, FaultKind, RuleBroken, fault_of, no_action
from arena.hosts.inputs import Input, InputWatch
from arena.hosts.plain import as_offered
from arena.hosts.stated import chances_of
from arena.hosts.waiter import Waiter
from arena.plugin.budget import Budget, Seat
from arena.plugin.credentials import scrubbed
from arena.plugin.notes import NoteTaker
from arena.specs.entries import Traits
from arena.specs.recipe import Recipe

if TYPE_CHECKING:
    from arena.hosts.build import Built

ANSWER, FAULT, UNSENDABLE = range(3)
# Rules that change during a game are a live view of it, which a copy would not follow.
_MOVES_WITH_RULES_CHECKED = 200
_OWN_UP = ("memory", "illegal")


class Link(Protocol):
    """The way to a guest. An untrusted one returns only plain data."""

    trusted: bool

    def ask(self, request: bytes) -> tuple[int, Any]: ...

    def close(self) -> None: ...


class _Declared(Struct):
    deterministic: bool
    needs_budget: bool
    batch_size: int | None
    acts_alone: bool
    wants_ending: bool
    states: bool
    # These three grant something, and so count only from a guest that is trusted.
    reads_hidden: bool
    metered: bool | None
    work_slack: int | None


class RemotePolicy:
    """Stands in for the guest's policy, with the members that it declares."""

    def __init__(self, link: Link, recipe: Recipe, game: Recipe | None = None) -> None:
        self._link, self._rules, self._checks_left = link, None, 0
        self._rules_as_sent, self._pack = b"", Packer().pack
        self._ask, self._trusted = link.ask, link.trusted
        self.traits: Traits | None = None  # all of them, from a guest that is trusted
        try:
            declared = convert(self._call("build", recipe, game), _Declared)
            if link.trusted:
                self.traits = replace(self._call("traits"), checks_game=False)
        except BaseException:
            self.close()
            raise
        self.deterministic, self.needs_budget = declared.deterministic, declared.needs_budget
        if declared.acts_alone:
            self.act = functools.partial(self._choose, "act")
        if declared.batch_size:
            self.act_batch = functools.partial(self._choose, "act_batch")
            self.batch_size = declared.batch_size
        if declared.states:
            self.probabilities = self._probabilities
        if declared.wants_ending:
            self.game_ended = functools.partial(self._call, "game_ended")
        if link.trusted:
            self.reads_hidden, self.metered = declared.reads_hidden, declared.metered
            self.work_slack, self._checks_left = declared.work_slack, _MOVES_WITH_RULES_CHECKED

    def reset(self, seat: Seat) -> None:
        self._rules = seat.rules if self._checks_left else None
        self._rules_as_sent = b"" if self._rules is None else self._pack(self._rules)
        self._call("reset", seat)

    def used(self) -> tuple[list[Input], list[str]]:
        """Its unlisted files, and its libraries. A sandbox shows it no unlisted file."""
        return self._call("used") if self._link.trusted else ([], [])

    def close(self) -> None:
        self._link.close()

    def _choose(self, method: str, observation: Any, budget: Budget) -> Any:
        if self._checks_left and self._rules is not None:
            self._checks_left -= 1
            if self._pack(self._rules) != self._rules_as_sent:
                raise CannotCross
        # A move that is asked again goes on from its notes.
        status, value = self._ask(self._pack((method, observation, budget.limits(), budget.notes)))
        if status != ANSWER:
            raise RuleBroken(*value) if status == FAULT else CannotCross
        action, spent, budget.notes, charges, mishap = value
        if spent is not None:
            budget.spend(spent)
        if charges is not None:
            budget.charge(**charges)
        if mishap is not None:
            raise self._error_of(*convert(mishap, tuple[FaultKind, str, str, float | None]))
        return action if self._trusted or type(action) is int else as_offered(action, observation)

    def _probabilities(self, observation: Any) -> dict[Any, float]:
        pairs = self._call("probabilities", observation)
        if self._trusted:
            return dict(pairs)
        return {as_offered(action, observation): chance for action, chance in pairs}

    def _error_of(
        self, kind: FaultKind, message: str, detail: str, wait: float | None
    ) -> Exception:
        if kind == "unavailable":
            return Unavailable(message, wait)
        # Other kinds would void games or earn a retry, so a sandbox may not claim them.
        return RuleBroken(kind if self._trusted or kind in _OWN_UP else "crash", message, detail)

    def _call(self, *request: object) -> Any:
        status, value = self._ask(self._pack(request))
        if status == ANSWER:
            return value
        raise RuleBroken(*value) if status == FAULT else CannotCross


class Guest:
    """The policy's side. All its methods but `answer` and `close` are requests."""

    def __init__(self, pulse: memoryview, encode: Callable[[object], bytes]) -> None:
        self._pulse, self._encode, self._watch = pulse, encode, InputWatch(pulse)
        self._built: Built | None = None
        self._budget, self._is_entry = Budget(), False
        self._waiter: Waiter | None = None

    def answer(self, request: bytes) -> bytes:
        try:
            name, *arguments = pickle.loads(request)
        except Exception:
            return self._encode((UNSENDABLE, None))
        try:
            return self._encode((ANSWER, getattr(self, name)(*arguments)))
        except BaseException as error:
            if isinstance(error, CannotCross) and not self._is_entry:
                return self._encode((UNSENDABLE, None))
            fault = fault_of(self._pulse, error)
            kind = "crash" if self._is_entry and fault.kind == "unavailable" else fault.kind
            return self._encode((FAULT, (kind, fault.message, fault.detail)))

    def close(self) -> None:
        if self._built:
            self._built.close()

    def build(self, recipe: Recipe, game: Recipe | None) -> object:
        from arena.hosts.build import Built  # which imports this module

        if game:  # It is given only where reads are watched. Its classes come with observations.
            self._watch.admit(game)
            self._watch.admit(recipe)
            self._watch.assign_running(recipe)
        self._built = built = Built(recipe, is_alone=True)
        self._is_entry = recipe.quota is not None
        self._waiter = Waiter(self._pulse) if built.is_async else None
        self._policy, self._recipe, traits = built.component, recipe, built.traits
        declared = _Declared(
            deterministic=traits.deterministic,
            needs_budget=traits.needs_budget,
            batch_size=traits.batch_size,
            acts_alone=callable(getattr(built.component, "act", None)),
            states=traits.states,
            wants_ending=built.policy.game_ended is not None,
            reads_hidden=traits.reads_hidden,
            metered=traits.metered,
            work_slack=built.policy.work_slack,
        )
        return to_builtins(declared)

    def reset(self, seat: Seat) -> None:
        self._watch.assign(seat.index, self._recipe)
        if reset := getattr(self._policy, "reset", None):
            reset(seat)

    def traits(self) -> Traits | None:
        return self._built.traits if self._built else None

    def act(self, observation: Any, limits: Any, notes: Any, method: str = "act") -> object:
        """What it has noted and charged comes back even if it fails."""
        budget, action, mishap = self._budget, None, None
        budget.renew(limits)
        budget.notes = notes
        try:
            action = getattr(self._policy, method)(observation, budget)
            if self._waiter and method == "act":
                action = self._waiter.answer(action, lambda step: step)
        except Unavailable as error:
            action, mishap = None, ("unavailable", scrubbed(str(error)), "", error.retry_after)
        except (Exception, SystemExit) as error:
            own = no_action(error) if isinstance(error, IllegalAction) else error
            fault = fault_of(self._pulse, own)
            action, mishap = None, (fault.kind, fault.message, fault.detail, None)
        notes = None if budget.notes is None else NoteTaker().take(budget.notes)
        return action, budget.spent, notes, budget.charges, mishap

    def act_batch(self, batch: Any, limits: Any, notes: Any) -> object:
        return self.act(batch, limits, notes, "act_batch")

    def probabilities(self, observation: Any) -> object:
        given = self._policy.probabilities(observation)
        chances_of(given, None)  # Only pairs can cross, so anything else is refused here.
        return [(action, float(chance)) for action, chance in given.items()]

    def game_ended(self, end: str, scores: tuple[float, ...]) -> None:
        self._policy.game_ended(end, scores)

    def used(self) -> tuple[list[Input], list[str]]:
        return self._watch.inputs(self._recipe), self._watch.libraries()


class Packer:
    """Pickles. The classes of a game's own file go along, since no other process has them."""

    def __init__(self) -> None:
        self._sends_classes = False

    def pack(self, value: object) -> bytes:
        try:
            if not self._sends_classes:
                try:
                    return pickle.dumps(value, pickle.HIGHEST_PROTOCOL)
                except pickle.PicklingError:
                    self._sends_classes = True
            data = io.BytesIO()
            _WithClasses(data, pickle.HIGHEST_PROTOCOL).dump(value)
            return data.getvalue()
        except Exception as error:
            raise CannotCross(error) from None


class _WithClasses(pickle.Pickler):
    def reducer_override(self, value: object) -> Any:
        if isinstance(value, type) and not _is_importable(value):
            return _class_from, (_by_value(value),)
        return NotImplemented


def _is_importable(kind: type) -> bool:
    found: object = sys.modules.get(kind.__module__)
    for name in kind.__qualname__.split("."):
        found = getattr(found, name, None)
    return found is kind or kind.__module__ == "builtins"


@functools.lru_cache(maxsize=64)
def _by_value(kind: type) -> bytes:
    import cloudpickle

    return bytes(cloudpickle.dumps(kind))


@functools.lru_cache(maxsize=64)
def _class_from(data: bytes) -> Any:
    return pickle.loads(data)
