"""Linked scenes: which scene a name belongs to, and the doors that lead there."""

from collections.abc import Mapping
from typing import NamedTuple

from townsfolk.protocols import streams


class Passage(NamedTuple):
    """A door in the direction that it is walked. Each side is a place's id or name."""

    scene: str
    place: str
    to_scene: str
    to_place: str


def main_first(scenes: Mapping[str, streams.Scene]) -> list[str]:
    """Towns before the interiors that their doors lead to, and otherwise the earliest first."""
    inner = {door.to_scene for scene in scenes.values() for door in scene.doors}
    return sorted(scenes, key=lambda name: (name in inner, scenes[name].origin is None))


def passages_from(start: str, scenes: Mapping[str, streams.Scene]) -> dict[str, list[Passage]]:
    """The fewest doors from a scene to each that can be reached, the nearest scenes first."""
    passages = []
    for name, scene in scenes.items():
        for door in scene.doors:
            passages.append(Passage(name, door.place, door.to_scene, door.to_place))
            passages.append(Passage(door.to_scene, door.to_place, name, door.place))
    ways: dict[str, list[Passage]] = {start: []}
    for here in (reached := [start]):
        for passage in passages:
            if passage.scene == here and passage.to_scene in scenes.keys() - ways.keys():
                ways[passage.to_scene] = [*ways[here], passage]
                reached.append(passage.to_scene)
    return ways
