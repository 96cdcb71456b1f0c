"""The manual editor: single joints, and poses as files."""

import json
import math
from typing import Any

from townsfolk.formats.values import Vector
from townsfolk.protocols.errors import TownsfolkError
from townsfolk.protocols.serving import Handler, Job
from townsfolk.whd_client.company import Company
from townsfolk.whd_client.people import Character
from townsfolk.whd_client.plugins.manual import Manual
from townsfolk.whd_client.pursuits import Outcome
from townsfolk.whd_client.services.files import read_file
from townsfolk.whd_client.spelling import unknown


class Joints:
    def __init__(self, company: Company) -> None:
        self._company = company
        self.handlers: dict[str, Handler] = {
            "list_joints": self._list,
            "set_joint": self._set,
            "free_joint": self._free,
            "save_pose": self._save,
            "load_pose": self._load,
        }

    def _list(self, _: Job, name: str) -> Outcome:
        person = self._company.people[name]
        held = json.loads((_manual(person) or Manual()).write())["degrees"]
        joints = person.hac.skeleton.names
        text = ", ".join(f"{j} ({_in_words(held[j])})" if j in held else j for j in joints)
        return f"{text}.", {"name": name, "joints": joints, "degrees": held}

    async def _set(self, job: Job, name: str, words: Any, *degrees: float) -> Outcome:
        x, y, z = map(math.radians, degrees)
        joint = await self._change(job, name, str(words), (x, y, z))
        text = f"The {joint} of {name} is at {_in_words(degrees)} degrees."
        return text, {"name": name, "joint": joint, "degrees": degrees}

    async def _free(self, job: Job, name: str, words: Any) -> Outcome:
        joint = await self._change(job, name, str(words), None)
        return f"The {joint} of {name} is free.", {"name": name, "joint": joint}

    async def _change(self, job: Job, name: str, words: str, angles: Vector | None) -> str:
        acts, person = self._company.acts, await self._company.performer(name)
        joint, skeleton = "_".join(words.casefold().split()), person.hac.skeleton
        if joint not in skeleton.index:
            raise unknown(f"joint of {name} called", words, skeleton.names)
        if manual := _manual(person):
            manual.change({joint: angles})
            if manual.angles or manual.shift:
                await acts.settle(job, person, Manual.name)
            else:
                acts.dismiss(person, Manual.name)
                await acts.gone(job, person, Manual.name)
        elif angles:
            await acts.perform(job, person, Manual({joint: angles}))
        return joint

    def _save(self, _: Job, name: str) -> Outcome:
        if not (manual := _manual(self._company.people[name])):
            raise TownsfolkError(
                f"No joint of {name} has been set, so there is no pose to save. "
                f"Try: have {name} set joint l_elbow to -90 0 0"
            )
        pose = json.loads(manual.write())
        return json.dumps(pose), {"name": name, "pose": pose}

    async def _load(self, job: Job, name: str, file: Any) -> Outcome:
        company = self._company
        manual = await read_file(company, job, str(file), lambda n, data, _: Manual.read(data, n))
        lacking = manual.unknown(company.people[name].hac.skeleton)
        await company.perform(job, name, manual)
        note = f" This body has no {', '.join(lacking)}." if lacking else ""
        return f"{name} has taken the pose of {file}.{note}", {"name": name, "lacking": lacking}


def _manual(person: Character) -> Manual | None:
    plugin = person.hac.plugin(Manual.name) if Manual.name in person.hac.active else None
    return plugin if isinstance(plugin, Manual) else None


def _in_words(degrees: Any) -> str:
    return " ".join(f"{angle:g}" for angle in degrees)
