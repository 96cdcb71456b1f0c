"""What a question is about: a person if there is one of that name, or else a place."""

from collections.abc import Iterable
from typing import Any

from townsfolk.city_db.city import Match
from townsfolk.city_db.services.atlas import Atlas, Scene
from townsfolk.protocols import streams
from townsfolk.protocols.language.words import fold
from townsfolk.protocols.serving import Job


async def scene_of(atlas: Atlas, job: Job, subject: Any) -> list[str]:
    people = await atlas.connection.snapshot(streams.PEOPLE)
    if name := _spelling(subject, people):
        return [people[name]["scene"]]
    return await atlas.connection.call("which_scene", subject, within=job)


async def find(atlas: Atlas, scene: Scene, subject: Any) -> Match:
    people = await atlas.people_in(scene)
    if name := _spelling(subject, people):
        return Match(position=people[name], place=None, label=name)
    return await atlas.worker(scene.city.identify, str(subject))


def _spelling(subject: Any, names: Iterable[str]) -> str | None:
    wanted = fold(str(subject))
    return next((name for name in names if fold(name) == wanted), None)
