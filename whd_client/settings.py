"""Reads the settings of a plugin from words such as `person=Ann weight=0.5 mask=head,arms`."""

import dataclasses
import re
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

import msgspec

from townsfolk.protocols.errors import TownsfolkError
from townsfolk.whd_client.animation import Mix, Plugin
from townsfolk.whd_client.plugins.parameters import check_range
from townsfolk.whd_client.spelling import unknown

MIX_FIELDS = [field.name for field in dataclasses.fields(Mix)]

_NAME = re.compile(r"(?:^|,?\s+(?:and\s+)?)(\w+)\s*=\s*")
_TRUTHS = {"yes": True, "on": True, "no": False, "off": False}


def read_settings(text: str) -> dict[str, str]:
    """Each value runs up to the next name, so it needs no quotes."""
    before, *parts = _NAME.split(text.strip())
    if before:
        raise TownsfolkError(
            f'"{before}" is no setting. Write each as NAME=VALUE, as in weight=0.5.'
        )
    return dict(zip(parts[::2], parts[1::2], strict=True))


def changed_mix(mix: Mix, settings: Mapping[str, str]) -> Mix:
    types = {field.name: field.type for field in dataclasses.fields(Mix)}
    changes = _typed(settings, types, "setting of a mix")
    if changes.get("mask") in (("all",), ("",)):
        changes["mask"] = ()
    check_range("A priority", changes.get("priority", 0), -1000, 1000)
    check_range("A fade", changes.get("fade", 0), 0, 60, " s")
    return dataclasses.replace(mix, **changes)


def plugin_fields(kind: type[Plugin], settings: Mapping[str, str]) -> dict[str, Any]:
    types = {field.name: field.type for field in msgspec.structs.fields(kind)}
    return _typed(settings, types, f"parameter of {kind.name} called")


def _typed(settings: Mapping[str, str], types: Mapping[str, Any], what: str) -> dict[str, Any]:
    for name in settings:
        if name not in types:
            raise unknown(what, name, list(types))
    return {name: _value(name, text, types[name]) for name, text in settings.items()}


def _value(name: str, text: str, wanted: Any) -> Any:
    """The first reading that fits: JSON, a list with commas, yes or no, or plain text."""
    plain = text.strip("\"'\u201c\u201d")
    items = [item.strip() for item in plain.split(",")]
    readings: list[Any] = [items, plain, *(v for k, v in _TRUTHS.items() if k == plain.casefold())]
    with suppress(msgspec.DecodeError, RecursionError):
        readings.insert(0, msgspec.json.decode(text))
    cause = ""
    for reading in readings:
        try:
            return msgspec.convert(reading, wanted, strict=False)
        except (msgspec.ValidationError, TypeError) as error:
            cause = str(error) if reading is plain else cause
    raise TownsfolkError(f"{name} cannot be {text or 'empty'}: {cause}.")
