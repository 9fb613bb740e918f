"""Opens the store, or a whole workspace, with its events shown on stderr."""

from __future__ import annotations

from contextlib import AbstractContextManager

from arena.report.progress import ProgressDisplay
from arena.running import workspace
from arena.running.execution import Execution
from arena.running.workspace import PathLike, Workspace
from arena.store.store import Store


def open_workspace(
    db: PathLike | None, execution: Execution | None = None
) -> AbstractContextManager[Workspace]:
    return Workspace.open(db, execution or Execution(), ProgressDisplay())


def open_store(db: PathLike | None) -> AbstractContextManager[Store]:
    return workspace.open_store(db, ProgressDisplay())
