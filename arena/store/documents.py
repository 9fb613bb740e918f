"""JSON for stored documents that hold paths.

A path need not be valid Unicode. Python's own JSON can escape such text, and msgspec's cannot.
"""

import json
from typing import TypeVar

import msgspec

Document = TypeVar("Document")


def to_json(document: object) -> str:
    return json.dumps(msgspec.to_builtins(document), separators=(",", ":"))


def from_json(text: str, shape: type[Document]) -> Document:
    return msgspec.convert(json.loads(text), shape)
