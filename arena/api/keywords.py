"""Gives a function the options of its command, as keyword arguments and from its roster."""

from __future__ import annotations

import inspect
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, TypeVar

from arena.design.request import Request, declared_for

if TYPE_CHECKING:
    from arena.design.rosters.file import Roster

Function = TypeVar("Function", bound=Callable[..., Any])


def takes_options(command: str) -> Callable[[Function], Function]:
    """Its `**options` then show by name in `help()`, in a notebook and in an editor's console."""

    def declare(function: Function) -> Function:
        signature, only = inspect.signature(function), inspect.Parameter.KEYWORD_ONLY
        own = [each for each in signature.parameters.values() if each.kind != each.VAR_KEYWORD]
        options = [
            inspect.Parameter(each.keyword, only, default=each.default, annotation=each.type)
            for each in declared_for(command)
        ]
        vars(function)["__signature__"] = signature.replace(parameters=[*own, *options])
        return function

    return declare


def with_roster(request: Request, place: str | None = None) -> tuple[Request, Roster | None]:
    """The request with the options of its roster, if it has one."""
    if request.roster is None:
        return request, None
    from arena.design.rosters.file import read_roster

    roster = read_roster(request.roster)
    return roster.under(request, place or request.command)[0], roster
