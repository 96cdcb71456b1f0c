"""Applies a user's generic model to a map: who may use each kind of ENV.

Invariant: no way and no leaf is open to a mobile that the model keeps off its kind.
"""

from dataclasses import replace

from townsfolk.city_db.model import PEDESTRIAN
from townsfolk.city_db.passes.draft import Draft
from townsfolk.protocols.errors import TownsfolkError


def admit_to_ways(draft: Draft) -> None:
    """Before the other passes, so that crossings and doors suit the ways that are left."""
    for number, line in enumerate(draft.sketch.lines):
        mobiles = draft.model.admitted(line.profile.kind, line.profile.mobiles)
        if mobiles != line.profile.mobiles:
            profile = replace(line.profile, mobiles=mobiles)
            draft.sketch.lines[number] = replace(line, profile=profile)


def admit_to_envs(draft: Draft) -> None:
    """After them, for the sidewalks, crossings and paths that they have added."""
    for number, env in enumerate(draft.envs):
        if (mobiles := draft.model.admitted(env.kind, env.mobiles)) != env.mobiles:
            draft.envs[number] = replace(env, mobiles=mobiles)
    if not any(PEDESTRIAN in env.mobiles for env in draft.envs):
        raise TownsfolkError(
            f"{draft.sketch.name} has nowhere to walk. Check that the map has streets or paths, "
            "and that a --model leaves some of them to pedestrians."
        )
