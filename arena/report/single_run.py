"""The report of one run, as the text of a file."""

from __future__ import annotations

from pathlib import Path
from typing import Any

from arena.design.loader import Loader
from arena.design.runs import Run
from arena.report.files import SUFFIXES, refuse_foreign_suffix, to_json
from arena.report.publishing import require_folder
from arena.report.site import Site
from arena.textfile import PathLike


def format_of(output: PathLike | None, format: str | None = None) -> str:
    """It refuses a file that could not be written, so call it before any game is played."""
    refuse_foreign_suffix(None if format else output, ["txt", "md", "json", "html"])
    require_folder(output)
    suffix = Path(output or "").suffix[1:].lower()
    return format or SUFFIXES.get(suffix, suffix)


def report_text(loader: Loader, result: Any, format: str) -> str:
    """As `md`, `html` or `json`, and otherwise as plain text."""
    if format == "html":
        with loader.store.reading():
            return _page(loader, result)
    if format == "json":
        return to_json(result.to_dict())
    return str(result._repr_markdown_()) if format == "md" else f"{result}\n"


def _page(loader: Loader, result: Any) -> str:
    from arena.report.run_page import run_page  # Jinja is slow to load.

    return run_page(
        loader, Run.load(loader.store, loader.store.runs.find(result.run)), result, Site()
    )
