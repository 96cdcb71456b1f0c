"""Entry/exit points: where people pass from one ENV into another."""

from dataclasses import dataclass

import numpy as np

from townsfolk.city_db.model import CityModel


@dataclass(frozen=True, slots=True, kw_only=True)
class EntryExitPoint:
    """The middle of an open edge of the mesh that two leaf ENVs share."""

    envs: tuple[str, str]  # ids, in alphabetical order
    level: int  # the lower, where the two differ
    x: float
    y: float
    z: float
    width: float  # m
    mobiles: frozenset[str]  # those that may use both ENVs


def entry_exit_points(model: CityModel) -> list[EntryExitPoint]:
    """One point for each shared edge, so a long or bent border has several."""
    mesh = model.mesh
    once = mesh.neighbours > np.arange(len(mesh.triangles))[:, None]
    triangles, edges = np.nonzero(once & (mesh.envs[mesh.neighbours] != mesh.envs[:, None]))
    beyond = mesh.neighbours[triangles, edges]
    a = mesh.vertices[mesh.triangles[triangles, edges]]
    b = mesh.vertices[mesh.triangles[triangles, (edges + 1) % 3]]
    rows = zip(
        (model.envs[env] for env in mesh.envs[triangles].tolist()),
        (model.envs[env] for env in mesh.envs[beyond].tolist()),
        np.minimum(mesh.levels[triangles], mesh.levels[beyond]).tolist(),
        ((a + b) / 2).tolist(),
        np.linalg.norm(b - a, axis=1).tolist(),
        strict=True,
    )
    return [
        EntryExitPoint(
            envs=(min(one.id, other.id), max(one.id, other.id)),
            level=level,
            x=x,
            y=y,
            z=z,
            width=width,
            mobiles=one.mobiles & other.mobiles,
        )
        for one, other, level, (x, y, z), width in rows
    ]
