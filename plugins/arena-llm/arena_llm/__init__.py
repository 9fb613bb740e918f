"""Language models as Arena policies. The `openai` client loads only when one is asked to move."""

import os
from pathlib import Path
from typing import Any

import arena

_BASE_URL = os.environ.get("OPENAI_BASE_URL", "").rstrip("/") or "https://api.openai.com/v1"


# The revision stands for the parser and the built-in prompt too: raise it with any change to them.
@arena.revision(1)
def _llm(
    model: str,
    base_url: str = _BASE_URL,
    prompt: Path | None = None,
    system: Path | None = None,
    parser: arena.Target | None = None,
    further_tries: int = 1,
    temperature: float | None = None,
    max_tokens: int | None = None,
    settings: dict[str, Any] | None = None,
    prices: dict[str, float] | None = None,
    key_variable: str = "OPENAI_API_KEY",
) -> arena.Policy:
    """A language model, behind any server that has OpenAI's chat API.

    model: its name on that server.
    base_url: the server. By default it is $OPENAI_BASE_URL, or else OpenAI's.
    prompt: a template file, with any of {rules}, {observation} and {legal}.
    system: the same, for a system message.
    parser: a function from a reply to the text of its move, or None.
    further_tries: how often a move is asked for again after a bad answer.
    temperature: the server's own, unless it is given.
    max_tokens: of one reply, with its reasoning.
    settings: any further fields of the request, such as {"reasoning_effort": "low"}.
    prices: for a million tokens, as {"input": 0.15, "output": 0.6}, and perhaps "cached".
    key_variable: the name of the environment variable that holds the key.
    """
    from arena_llm.policy import LanguageModel
    from arena_llm.prompts import Prompts
    from arena_llm.service import Prices, Service

    given = {"temperature": temperature, "max_tokens": max_tokens}
    fields = {name: each for name, each in given.items() if each is not None} | (settings or {})
    service = Service(model, base_url, key_variable, fields, Prices.of(prices))
    parse = parser.load() if parser else None
    return LanguageModel(service, Prompts(prompt, system), parse, further_tries)


@arena.hookimpl
def arena_policies() -> arena.Factories:
    return {"llm": _llm}
