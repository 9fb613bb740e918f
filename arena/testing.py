"""The checks of `arena check`, for a plugin's own tests."""

from __future__ import annotations

import tempfile
from pathlib import Path

from arena.api.components import check
from arena.plugin.registry import Kind

__all__ = ["assert_conforms"]


def assert_conforms(
    spec: str, *, kind: Kind | None = None, game: str | None = None, work: int | None = None
) -> None:
    """Fail, with the whole report, unless the component that `spec` names passes every check."""
    __tracebackhide__ = True
    with tempfile.TemporaryDirectory() as folder:  # so that no store's frozen names take part
        result = check(spec, kind=kind, game=game, work=work, db=Path(folder, "arena.db"))
    if not result.passed:
        raise AssertionError(f"{spec} breaks its contract\n\n{result}")
