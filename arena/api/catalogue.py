"""The components that are installed or frozen, for `arena list`."""

from __future__ import annotations

import contextlib
import inspect
import textwrap
from collections.abc import Iterator

from msgspec import Struct

from arena.api.opening import open_loader
from arena.errors import InputError, suggest
from arena.plugin.names import fold
from arena.plugin.registry import PLURALS, Component, Registry
from arena.report.document import Block, Code, Facts, Heading, Line
from arena.report.results import Printable
from arena.report.terminal import WIDTH
from arena.specs.parameters import parameters_of
from arena.specs.syntax import parse_spec
from arena.textfile import PathLike


class ComponentLine(Struct, frozen=True):
    kind: str
    name: str
    plugin: str | None  # None for a frozen name
    parameters: list[str]
    help: str
    game: str | None = None  # None for one that is not made for a single game


class ComponentList(Struct, Printable, frozen=True):
    components: list[ComponentLine]

    def _blocks(self) -> Iterator[Block]:
        if len({each.name for each in self.components}) == 1:
            for each in self.components:
                yield from _whole(each)
            return
        groups: dict[str, list[ComponentLine]] = {}
        for each in sorted(self.components, key=lambda it: (not it.game, it.game or "")):
            groups.setdefault(each.game or ("Any game" if each.plugin else "Frozen"), []).append(
                each
            )
        margin = max((len(each.name) for each in self.components), default=0)
        for title, lines in groups.items():
            yield Heading(title)
            yield Code("\n".join(_brief(each, margin) for each in lines))
        yield Facts([("More", "`arena list NAME` gives a component's parameters and its help.")])


def _brief(line: ComponentLine, margin: int) -> str:
    start = f"{line.name:<{margin}}  {line.kind:<9}  "
    text = line.help.partition("\n\n")[0]
    if fold(text.partition(": ")[0]) == line.game:
        text = text.partition(": ")[2]
    text = text[:1].upper() + text[1:]
    return start + textwrap.shorten(text, max(WIDTH - 2 - len(start), 20), placeholder="...")


def _whole(line: ComponentLine) -> Iterator[Block]:
    yield Heading(line.name)
    source = f"from the plugin {line.plugin}" if line.plugin else "frozen in this store"
    yield Line(f"{line.kind} · {line.game or 'any game'} · {source}", "quiet")
    yield Code(f"\n{line.help}")
    if line.parameters:
        yield Heading("Parameters")
        filled = (textwrap.fill(it, WIDTH - 2, subsequent_indent="    ") for it in line.parameters)
        yield Code("\n".join(filled))


def components(topic: str | None = None, *, db: PathLike | None = None) -> ComponentList:
    """All components and frozen names; or those of one kind, or of one name."""
    with open_loader(db) as loader:
        registry = loader.registry
        lines = [_line(registry, each) for kind in PLURALS for each in registry.components(kind)]
        for row in loader.store.frozen():
            text = f"Frozen as {row.spec} ({row.fingerprint[:12]})."
            lines.append(ComponentLine(row.kind, row.name, None, [], text))
    if topic is None:
        return ComponentList(lines)
    kinds = [kind for kind, plural in PLURALS.items() if fold(topic) in (kind, plural)]
    found = [each for each in lines if each.kind in kinds or fold(each.name) == fold(topic)]
    if not (found or kinds):
        hint = suggest(topic, [*PLURALS.values(), *(each.name for each in lines)])
        raise InputError(f"No kind or component {topic!r}. {hint}")
    return ComponentList(found)


def _line(registry: Registry, component: Component) -> ComponentLine:
    factory = component.factory
    if isinstance(factory, str):
        parameters, text = [], f"Short for {factory}"
    else:
        parameters = [str(each) for each in parameters_of(factory).values()]
        text = inspect.getdoc(factory) or ""
    game = _game_of(registry, component)
    return ComponentLine(
        component.kind, component.name, component.plugin.name, parameters, text, game
    )


def _game_of(registry: Registry, component: Component) -> str | None:
    """Without building it: from its class, the start of its help, or its plugin's one game."""
    factory = component.factory
    if component.kind == "game":
        return component.name
    if component.kind not in ("policy", "evaluator"):
        return None
    if isinstance(factory, str):
        with contextlib.suppress(InputError):
            target = registry.find(component.kind, parse_spec(factory).name)
            return None if isinstance(target.factory, str) else _game_of(registry, target)
    games = {each.name for each in registry.components("game")}
    named = (getattr(factory, "game", None), (inspect.getdoc(factory) or "").partition(":")[0])
    if found := [fold(it) for it in named if isinstance(it, str) and fold(it) in games]:
        return found[0]
    own = [name for name, it in component.plugin.factories.get("game", {}).items() if callable(it)]
    return own[0] if len(own) == 1 else None
