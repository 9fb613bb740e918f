"""Loading, checking and freezing one component."""

from __future__ import annotations

from typing import Any

from msgspec.structs import replace

from arena.api.keywords import with_roster
from arena.api.opening import open_loader
from arena.checks import checking
from arena.checks.freezing import freeze_spec
from arena.design.naming import text_of
from arena.design.request import Request
from arena.errors import InputError, suggest
from arena.events import Caution
from arena.play.live_games import build_here
from arena.plugin.registry import PLURALS, Kind
from arena.report.components import CheckResult, Frozen
from arena.textfile import PathLike


def load(kind: Kind, spec: str, *, db: PathLike | None = None) -> Any:
    """Build a game, policy, evaluator or objective in this process. `db` supplies frozen names."""
    if kind not in PLURALS:
        raise InputError(f"Unknown kind {kind!r}. {suggest(kind, PLURALS)}")
    with open_loader(db) as loader:
        return build_here(loader.resolver.resolve(kind, spec)).component


def freeze(name: str, spec: Any, *, kind: Kind | None = None, db: PathLike | None = None) -> Frozen:
    """Copy a policy's or evaluator's files beside the store, under a name that plays the copies."""
    with open_loader(db) as loader:
        entry = freeze_spec(loader, name.strip(), text_of(spec, loader.save), kind)
        for warning in entry.traits.warnings:
            loader.emit(Caution(f"{entry.label}: {warning}"))
    files = len(entry.recipe.all_files())
    return Frozen(name.strip(), entry.recipe.kind, entry.label, entry.fingerprint, files)


def check(
    spec: str | None = None,
    *,
    roster: PathLike | None = None,
    kind: Kind | None = None,
    game: str | None = None,
    work: int | None = None,
    timeout: float | None = None,
    memory: int | None = None,
    db: PathLike | None = None,
) -> CheckResult:
    """Test a policy, evaluator, game or objective against its contract. Nothing is stored.

    With a roster, try all its sides, or the one that `spec` names.
    """
    flags = Request.of(
        "check", roster=roster, game=game, work=work, timeout=timeout, memory=memory, db=db
    )
    request, found = with_roster(flags, "tournament")
    if found:
        with open_loader(request.db, request) as loader:
            return CheckResult._of(checking.check_roster(loader, found, flags, spec))
    if spec is None:
        raise InputError("Say what to check: a spec, or --roster FILE.")
    with open_loader(db, replace(request, workers=1)) as loader:
        return CheckResult._of(checking.check(loader, spec, kind=kind, game=game, work=work))
