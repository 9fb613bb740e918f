"""The templates, and the helpers that they may call."""

from __future__ import annotations

import functools

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from arena.report import charges, document, glossary, leads, listings, match, standings, suites
from arena.report.site import Site

ASSETS = {"arena.css": ["page.css", "site.css"], "arena.js": ["page.js", "replay.js", "site.js"]}
_HELPERS = (
    charges.amount,
    charges.charge_title,
    charges.main_charges,
    *(document.counted, document.interval, document.milliseconds, document.number),
    *(glossary.meaning_of, glossary.terms_in, leads.ranking_text),
    *(listings.estimate_text, listings.llr_text, listings.outcome_of, listings.progress_text),
    *(match.cap_text, match.legend_of, match.measured_text, match.setting_parts, match.work_text),
    *(suites.by_text, standings.notes_of, standings.provisional_text, standings.rank_range),
    *(standings.raw_score_title, standings.score_text, standings.shows_raw_score),
    *(standings.history_grid, standings.shows_results, standings.shows_worst),
)


def render(template: str, site: Site, **context: object) -> str:
    usual = {"site": site, "is_live": False, "line": None, "trail": [], "more": []}
    return _environment().get_template(template).render(usual | context)


@functools.cache
def asset(name: str) -> Markup:
    environment = _environment()
    assert environment.loader
    return Markup(
        "\n".join(environment.loader.get_source(environment, it)[0] for it in ASSETS[name])
    )


def _as_text(value: object) -> object:
    """Errors and names may hold control characters."""
    return document.readable(value) if type(value) is str else value


@functools.cache
def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader("arena.report"),
        autoescape=True,
        undefined=StrictUndefined,
        finalize=_as_text,
        auto_reload=False,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "ensure_ascii": False}
    environment.globals |= {each.__name__: each for each in (*_HELPERS, asset)}
    return environment
