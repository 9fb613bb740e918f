"""One request to a chat server, and what its failures mean."""

from __future__ import annotations

import contextlib
import functools
import math
import os
import re
import ssl
import time
from email.utils import parsedate_to_datetime
from typing import TYPE_CHECKING, Annotated, Any
from urllib.parse import urlsplit

import msgspec
from msgspec import Meta, Struct

import arena
from arena_llm.prompts import Message

if TYPE_CHECKING:
    import openai

Price = Annotated[float, Meta(ge=0, le=1e9)]
_THIS_MACHINE = ("localhost", "127.0.0.1", "::1")
_BYTES_A_TOKEN = 3
_PASSING = (408, 409, 425, 429)  # besides those from 500
_ADVICE = {
    401: "Check the key in ${variable}",
    403: "Check the key in ${variable}",
    404: "Check the model's name, and base_url, which usually ends in /v1",
}


class _Cached(Struct):
    cached_tokens: int | None = None


class Usage(Struct):
    prompt_tokens: int = 0
    completion_tokens: int = 0
    total_tokens: int = 0
    prompt_tokens_details: _Cached | None = None

    @property
    def output(self) -> int:
        """Some servers count reasoning only in the total."""
        return max(self.completion_tokens, self.total_tokens - self.prompt_tokens)


class _Said(Struct):
    content: str | list[dict[str, Any]] | None = None
    refusal: str | None = None
    reasoning: Any = None
    reasoning_content: Any = None


class _Choice(Struct):
    message: _Said
    finish_reason: str | None = None


class _Completion(Struct):
    choices: list[_Choice] | None = None
    usage: Usage | None = None


class Reply(Struct, frozen=True):
    text: str
    reasoning: str
    is_truncated: bool


class Prices(Struct, frozen=True, forbid_unknown_fields=True):
    """For a million tokens."""

    input: Price
    output: Price
    cached: Price | None = None

    @classmethod
    def of(cls, given: dict[str, float] | None) -> Prices | None:
        try:
            return None if given is None else msgspec.convert(given, cls)
        except msgspec.ValidationError as error:
            text = 'Write prices={"input": 0.15, "output": 0.6}, for a million tokens.'
            raise ValueError(f"prices: {error}. {text}") from None

    def cost(self, usage: Usage) -> float:
        cached = (usage.prompt_tokens_details or _Cached()).cached_tokens or 0
        saved = 0 if self.cached is None else cached * (self.input - self.cached)
        return max(0, usage.prompt_tokens * self.input - saved + usage.output * self.output) / 1e6


class Service:
    def __init__(
        self, model: str, url: str, variable: str, fields: dict[str, Any], prices: Prices | None
    ) -> None:
        address = urlsplit(url)
        if address.scheme not in ("http", "https") or not address.hostname:
            raise ValueError(f"base_url is an address such as http://localhost:8080/v1, not {url}.")
        if not re.fullmatch(r"[A-Z_][A-Z0-9_]*", variable):
            raise ValueError("key_variable is the name of an environment variable, not the key.")
        if taken := fields.keys() & {"model", "messages", "stream", "n"}:
            raise ValueError(f"settings cannot have {taken.pop()!r}. Leave it out.")
        self._key = os.environ.get(variable, "").strip()
        if not (self._key or address.hostname in _THIS_MACHINE):
            raise ValueError(
                f"${variable} is not set. Put the key in it, or name another variable with"
                " key_variable=. For a server that wants no key, set it to `none`."
            )
        if not (self._key.isascii() and self._key.isprintable()):
            raise ValueError(f"${variable} has a character that no key has. Copy the key again.")
        self._body = {"model": model, **fields}
        if address.hostname == "api.openai.com" and "max_tokens" in fields:  # Its newer name.
            self._body["max_completion_tokens"] = self._body.pop("max_tokens")
        self._url, self._variable, self.prices = url, variable, prices

    async def ask(self, messages: list[Message], budget: arena.Budget) -> Reply:
        """Charges whatever the server bills."""
        completion = await self._complete(messages)
        if usage := completion.usage:
            budget.charge(tokens=usage.prompt_tokens + usage.output)
        if usage and self.prices:
            budget.charge(cost=self.prices.cost(usage))
        if not completion.choices:
            raise arena.Unavailable(f"{self._url} gave no chat completion")
        said, ending = completion.choices[0].message, completion.choices[0].finish_reason
        if usage is None and self.prices:
            raise arena.Unavailable("its server counts no tokens. Leave out prices", math.inf)
        if usage is None:  # A spending limit must hold all the same.
            size = len(msgspec.json.encode([messages, said]))
            budget.charge(tokens=size // _BYTES_A_TOKEN, estimated_replies=1)
        if ending == "error":
            raise arena.Unavailable("its server broke off a reply")
        text = said.content or said.refusal or ""
        if isinstance(text, list):
            text = "".join(str(it.get("text", "")) for it in text if it.get("type") == "text")
        reasoning = str(said.reasoning_content or said.reasoning or "")
        return Reply(self._without_key(text), self._without_key(reasoning), ending == "length")

    def prepare(self) -> object:
        """Loads the client, which takes a second that no move should be charged."""
        return self._client

    async def close(self) -> None:
        if "_client" in vars(self):
            await self._client.close()

    @functools.cached_property
    def _client(self) -> openai.AsyncOpenAI:
        """Each game has its own, since a pool of hundreds of connections is slow to search."""
        import openai

        return openai.AsyncOpenAI(
            base_url=self._url,
            api_key=self._key or "none",
            max_retries=0,  # Arena asks again, and keeps the time.
            timeout=None,
            http_client=openai.DefaultAsyncHttpxClient(verify=_certificates()),
        )

    async def _complete(self, messages: list[Message]) -> _Completion:
        import openai

        body = self._body | {"messages": messages}
        try:
            data = await self._client.post("/chat/completions", cast_to=bytes, body=body)
            return msgspec.json.decode(data, type=_Completion)
        except openai.APIStatusError as error:
            raise self._failure(error) from None
        except openai.APIConnectionError as error:
            cause = self._without_key(str(error.__cause__ or error))
            raise arena.Unavailable(f"cannot reach {self._url}: {cause}") from None
        except (msgspec.DecodeError, UnicodeDecodeError):
            start = self._without_key(data.decode(errors="replace"))[:200]
            raise arena.Unavailable(f"{self._url} gave no chat completion: {start!r}") from None

    def _failure(self, error: openai.APIStatusError) -> arena.Unavailable:
        status, body = error.status_code, error.body
        said = body.get("message") or body if isinstance(body, dict) else body
        said = " ".join(self._without_key(str(said or "")).split())[:400].rstrip(".")
        text = f"HTTP {status} from {self._url}: {said}"
        if (status in _PASSING or status >= 500) and error.code != "insufficient_quota":
            return arena.Unavailable(text, _retry_after(error.response.headers))
        advice = _ADVICE.get(status, "").format(variable=self._variable)
        return arena.Unavailable(f"{text}. {advice}".strip(), math.inf)

    def _without_key(self, text: str) -> str:
        """Arena hides the values of variables that are named as keys, and this one may not be."""
        is_secret = len(self._key) >= 8 and not self._key.isalpha()
        return text.replace(self._key, "[credential]") if is_secret else text


@functools.cache
def _certificates() -> ssl.SSLContext:
    """To load them takes longer than a hundred requests."""
    return ssl.create_default_context()


def _retry_after(headers: Any) -> float | None:
    """In seconds, or as a date (RFC 9110, section 10.2.3); or in OpenAI's milliseconds."""
    for name, scale in (("retry-after-ms", 1e-3), ("retry-after", 1)):
        with contextlib.suppress(ValueError):
            if 0 <= (seconds := float(headers.get(name, "")) * scale) < math.inf:
                return seconds
    with contextlib.suppress(ValueError):
        return max(
            0, parsedate_to_datetime(headers.get("retry-after", "")).timestamp() - time.time()
        )
    return None
