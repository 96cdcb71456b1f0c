"""What a question to the city gives back."""

from typing import Any, NamedTuple


class Answer(NamedTuple):
    text: str  # for people
    facts: dict[str, Any]  # for programs; values that JSON can hold


def sentences(*parts: str) -> str:
    return " ".join(filter(None, parts))
