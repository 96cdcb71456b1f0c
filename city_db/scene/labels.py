"""What a node's name says: `Room_Box_office` is a room that is called "Box office"."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from enum import Enum, auto
from typing import Any

from townsfolk.city_db.generic_model import GenericModel
from townsfolk.city_db.spelling import fold

# What Blender's exporters put round an object's name, and how they name its mesh.
_EXPORTED = re.compile(r"^OB_|(?:_ifs)?_TRANSFORM$")
_OF_MESH = re.compile(r"(?:group_)?ME_|.*_ifs_TRANSFORM$")
_COPY = re.compile(r"[._]0\d\d$")
_WORD = re.compile(r"[A-Z]?[a-z]+|\d+|[^\W\d_]+")


class Role(Enum):
    NONE = auto()
    ENV = auto()
    OBJECT = auto()
    PLACE = auto()
    DECOR = auto()
    HIDDEN = auto()


@dataclass(frozen=True, slots=True)
class Label:
    role: Role = Role.NONE
    kind: str = ""  # of ENV or object
    word: str = ""  # the label as the model has it: "stairs" for the kind "steps"
    name: str = ""


class Labels:
    """Reads names by one generic model."""

    def __init__(self, model: GenericModel) -> None:
        marks = model.marks
        table = [
            (Role.PLACE, "place", marks.place),
            (Role.DECOR, "", marks.decor),
            (Role.HIDDEN, "", marks.hidden),
            *((Role.OBJECT, kind, words) for kind, words in model.objects.items()),
            *((Role.ENV, name, kind.labels) for name, kind in model.kinds.items()),
        ]
        self._labels = {fold(w): Label(role, kind, w) for role, kind, words in table for w in words}
        self._kinds = {fold(kind): Label(role, kind, kind) for role, kind, _ in table if kind}
        self._names = {
            fold(word): Label(Role.ENV, name, word)
            for name, kind in model.kinds.items()
            for word in kind.names
        }
        self._nameless = {fold(word) for word in marks.nameless}

    def read(self, written: str, properties: Mapping[str, Any]) -> Label:
        """The properties `kind` and `name` win over the node's name."""
        label = self._from_name(written)
        if isinstance(kind := properties.get("kind"), str) and (
            given := self._labels.get(fold(kind)) or self._kinds.get(fold(kind))
        ):
            label = replace(given, name=label.name)
        name = properties.get("name")
        return replace(label, name=name) if isinstance(name, str) and name.strip() else label

    def plain(self, written: str) -> Label:
        """A name that is no label. Those that tools make up count as none."""
        name = _spaced(_EXPORTED.sub("", written))
        letters = " ".join(word for word in _WORD.findall(name) if not word.isdigit())
        return Label(name="" if not letters or fold(letters) in self._nameless else name)

    def _from_name(self, written: str) -> Label:
        if _OF_MESH.match(written) or not self.plain(written).name:  # some call all "Object_12"
            return Label()
        text = _COPY.sub("", _EXPORTED.sub("", written))
        words = list(_WORD.finditer(text))
        if label := self._names.get(fold(" ".join(w[0] for w in words if not w[0].isdigit()))):
            return replace(label, name=_spaced(text))
        for word in reversed(words):
            if label := self._labels.get(fold(text[: word.end()])):
                rest = _spaced(text[word.end() :].lstrip("_-:. "))
                is_number = rest and not re.search(r"[^\W\d]{2}", rest)  # Room_12, Seat_B4
                return replace(label, name=_spaced(text) if is_number else rest)
        return self.plain(written)


def _spaced(text: str) -> str:
    return " ".join(text.replace("_", " ").split())
