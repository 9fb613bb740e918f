"""How specs are shown: tidied, with no absolute paths, or cut down to what tells them apart."""

from __future__ import annotations

import os
import re
import shlex
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from arena.errors import InputError
from arena.plugin.names import fold
from arena.specs.shorthand import name_and_text, python_file
from arena.specs.syntax import Call, Term, parse_spec, write

_FOLDERS = re.compile(r"^([^/=]*=)?~?/(?:.*/)?(?=[^/])")

# The way from a spec down to a value inside it: at each step, a component's name and a key.
_Route = tuple[tuple[str, str], ...]


def label_of(text: str) -> str:
    if short := name_and_text(text):
        return f"{fold(short[0])}:{_without_folders(short[1])}"
    if python_file(text):
        return _FOLDERS.sub(r"\1", text.strip())
    return str(_portable(parse_spec(text)))


def short_labels(labels: Sequence[str]) -> dict[str, str]:
    """For specs of one component, only the parameters in which they differ: `weight=0.25`."""
    families: dict[str, dict[str, Call]] = defaultdict(dict)
    for label in labels:
        try:
            call = parse_spec(label)
        except InputError:  # a frozen name or a short spelling, which is brief already
            continue
        families[call.name][label] = call
    families = {name: calls for name, calls in families.items() if len(calls) > 1}
    short = {label: label for label in labels}
    for name, calls in families.items():
        for label, differences in zip(calls, _differences(list(calls.values())), strict=True):
            text = f"{name} {differences}" if len(families) > 1 else differences
            if differences and len(text) < len(label):
                short[label] = text
    taken = Counter(short.values())
    return {label: text if taken[text] == 1 else label for label, text in short.items()}


def _differences(calls: list[Call]) -> Iterator[str]:
    leaves = [dict(_leaves(call, ())) for call in calls]
    differing = []
    for route in dict.fromkeys(route for each in leaves for route in each):
        # A value is compared only among the specs that have the component which it belongs to.
        parent, owner = route[:-1], route[-1][0]
        peers = [each for each in leaves if not (parent and owner) or each.get(parent) == owner]
        if len({each.get(route) or None for each in peers}) > 1:
            differing.append(route)
    keys = _shortest_keys(differing)
    for each in leaves:
        given = [f"{keys[route]}={each[route]}" for route in differing if each.get(route)]
        unset = dict.fromkeys(f"{keys[route]}=default" for route in differing)
        yield ", ".join(given or unset) if each else ""


def _leaves(term: Term, route: _Route) -> Iterator[tuple[_Route, str]]:
    """Every value inside a term. A component counts as its name, and a table or list as blank."""
    if isinstance(term, Call):
        owner, children = term.name, term.arguments
    elif isinstance(term, dict):
        owner, children = "", term
    elif isinstance(term, list) and any(isinstance(item, Call) for item in term):
        owner, children = "", {str(index): item for index, item in enumerate(term)}
    else:
        yield route, write(term)
        return
    if route:
        yield route, owner
    for key, child in children.items():
        yield from _leaves(child, (*route, (owner, key)))


def _shortest_keys(routes: list[_Route]) -> dict[_Route, str]:
    """The last key of each route, or the whole dotted path where that would be ambiguous."""
    paths = {route: ".".join(key for _, key in route) for route in routes}
    uses = Counter(last for last, _ in {(route[-1][1], path) for route, path in paths.items()})
    return {
        route: path if uses[route[-1][1]] > 1 or route[-1][1].isdecimal() else route[-1][1]
        for route, path in paths.items()
    }


def _portable(term: Term) -> Term:
    if isinstance(term, Call):
        arguments = {fold(key): _portable(item) for key, item in term.arguments.items()}
        return Call(fold(term.name), arguments)
    if isinstance(term, list):
        return [_portable(item) for item in term]
    if isinstance(term, dict):
        return {key: _portable(item) for key, item in term.items()}
    return _without_folders(term) if isinstance(term, str) else term


def _without_folders(text: str) -> str:
    words = [text]
    if not os.path.exists(text.partition(":")[0]):  # noqa: PTH110 - Path.exists raises on long text
        try:
            words = shlex.split(text)
        except ValueError:
            words = text.split()
    short = [_FOLDERS.sub(r"\1", word) for word in words]
    if short == words:
        return text
    return short[0] if len(short) == 1 else shlex.join(short)
