"""Small bodies and plugins for tests of animation and of body formats."""

import numpy as np

from support.sheets import png
from townsfolk.formats.body import Body, Displacer, Material, Part, Site, Texture
from townsfolk.formats.clip import Clip
from townsfolk.formats.hanim import Joint
from townsfolk.whd_client.animation import Layer, Plugin, Situation, pose_all

TRIANGLE = {"positions": [(0, 1, 0), (0.2, 1, 0), (0, 1.2, 0)], "triangles": [(0, 1, 2)]}


def stick_figure(leg=0.9):
    """A skeleton unlike the town's own: few joints, no toes, splayed and bent legs, arms out."""
    joints = [Joint("humanoid_root", None, (0, 0.95 * leg, -0.03 * leg))]

    def chain(parent, side, sign, **centres):
        for name, (x, y, z) in centres.items():
            joints.append(Joint(side + name, parent, (sign * x * leg, y * leg, z * leg)))
            parent = len(joints) - 1

    chain(0, "", 1, vl5=(0, 1.1, -0.08), skullbase=(0, 1.75, 0))
    for side, sign in (("l_", 1), ("r_", -1)):
        chain(
            0, side, sign, hip=(0.1, 1, 0), knee=(0.11, 0.5, 0.03), talocrural=(0.13, 0.07, -0.03)
        )
        chain(1, side, sign, shoulder=(0.2, 1.6, 0), elbow=(0.5, 1.6, 0), radiocarpal=(0.8, 1.6, 0))
    return Body(name="stick", joints=tuple(joints))


def puppet():
    """A body with one of everything that a writer has to handle."""
    bulge = Displacer(name="bulge", vertices=[2], offsets=[(0, 0, 0.5)])
    picture = Texture(png([[np.ones((2, 2, 3))]]), "image/png")
    parts = (
        Part(name="vest", **TRIANGLE, influences=[(0, 0, 0, 0)] * 3, weights=[(1, 0, 0, 0)] * 3),
        Part(
            name="skin",
            **TRIANGLE,
            normals=[(0, 0, 1)] * 3,
            colours=[(0.5, 0, 1)] * 3,
            influences=[(0, 1, 0, 0)] * 3,
            weights=[(1, 0, 0, 0), (0.75, 0.25, 0, 0), (0, 1, 0, 0)],
            displacers=(bulge,),
        ),
        Part(
            name="mask",
            **TRIANGLE,
            joint=1,
            texture_coordinates=[(0, 0), (1, 0), (0, 0.75)],
            material=Material(texture=picture, opacity=0.5, double_sided=True),
        ),
    )
    nod = Clip(
        name="1st nod",
        fps=2,
        joints=("skullbase", "l_knee"),
        rotations=[[(0, 0, 0, 1)] * 2, [(0.6, 0, 0, 0.8)] * 2],
        shifts=[(0, 0, 0), (0, -0.1, 0)],
        displacers=("bulge",),
        displacements=[[0], [1]],
    )
    return Body(
        name='Zoë <"&">',
        joints=(Joint("humanoid_root", None, (0, 1, 0)), Joint("skullbase", 0, (0, 1.5, 0.25))),
        parts=parts,
        sites=(Site("skull_vertex_pt", 1, (0, 1.75, 0.25)),),
        clips=(nod,),
    )


class Bend(Plugin):
    """Bends some joints about x."""

    name = "bend"

    radians: float = 1.0
    joints: tuple[str, ...] = ("l_elbow",)

    def pose(self, moment):
        layer = Layer(moment.skeleton)
        layer.bend(dict.fromkeys(self.joints, (self.radians, 0, 0)))
        return layer


def bend(name, *fields):
    """A Bend of another name, so that several can run at once."""
    return type(Bend)(name, (Bend,), {"name": name})(*fields)


def pose_of(hac, time=0.0, **situation):
    return pose_all([(hac, Situation(**situation))], time)[0]


def bend_of(hac, joint="l_elbow"):
    """The radians about x that a joint has now."""
    x, _, _, w = pose_of(hac).rotations[hac.skeleton.index[joint]]
    return 2 * np.arctan(x / w)
