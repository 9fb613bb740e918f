"""A result in the format that was asked for."""

from __future__ import annotations

from arena.report.files import to_json
from arena.report.results import Printable, blocks_of, plots_in


def render(result: Printable, format: str) -> str:
    """As `md`, `html` or `json`, and otherwise as plain text."""
    if format == "html":
        from arena.report.page import report_page  # Jinja is slow to load.

        return report_page(list(blocks_of(result)), plots_in(result))
    if format == "json":
        return to_json(result.to_dict())
    return result._repr_markdown_() if format == "md" else f"{result}\n"
