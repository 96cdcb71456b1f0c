"""What an edit is, and its stored form. No record relies on a build's origin or row order."""

from typing import Any

import msgspec
from msgspec import Struct

VERSION = 1


class Site(Struct, frozen=True, omit_defaults=True):
    """Longitude and latitude; or metres, in a scene that is nowhere on earth."""

    x: float
    y: float
    level: int = 0
    metres: bool = False


class Target(Struct, frozen=True):
    """A place by its id, and what else tells it should a newer map give it another."""

    id: str
    name: str
    kind: str
    site: Site

    @property
    def label(self) -> str:
        return self.name or f"the {self.kind}"


class Record(Struct, frozen=True, kw_only=True, tag_field="do"):
    place: Target
    version: int = VERSION


class AddPlace(Record, frozen=True, tag="add place"):
    pass


class AddObject(Record, frozen=True, tag="add object"):
    model: str  # the name of a kept file, or of a built-in model
    outline: tuple[tuple[float, float], ...]  # m ahead and to the left of the site
    heading: float  # of its front, in radians anticlockwise from east


class Move(Record, frozen=True, tag="move"):
    site: Site
    heading: float


class SetProperty(Record, frozen=True, tag="set"):
    key: str
    value: Any = None  # None clears it
    file: str = ""  # the name of a kept file, in place of a value


class AddLink(Record, frozen=True, tag="add link"):
    url: str


class AddDoor(Record, frozen=True, tag="add door"):
    site: Site


class Remove(Record, frozen=True, tag="remove"):
    pass


Edit = AddPlace | AddObject | Move | SetProperty | AddLink | AddDoor | Remove
_DECODER: msgspec.json.Decoder[Edit] = msgspec.json.Decoder(Edit)


def encode(edit: Edit) -> str:
    return msgspec.json.encode(edit).decode()


def decode(text: str) -> Edit | None:
    """None for a record that is damaged, or that a newer townsfolk wrote."""
    try:
        edit = _DECODER.decode(text)
    except msgspec.DecodeError:
        return None
    return edit if edit.version == VERSION else None


def in_words(edit: Edit | None) -> str:
    """An edit as the order that it amounts to."""
    match edit:
        case None:
            return "an unknown edit"
        case SetProperty(key=key):
            verb = "clear" if edit.value is None and not edit.file else "set"
            what = "scene link" if key == "leads_to" else key.replace("_", " ")
            return f"{verb} {what} of {edit.place.label}"
        case AddLink():
            return f"add link {edit.url} to {edit.place.label}"
        case AddDoor():
            return f"add door to {edit.place.label}"
    return f"{edit.__struct_config__.tag} {edit.place.name or edit.place.kind}"
