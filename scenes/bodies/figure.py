"""A person's proportions and skeleton: the 71 joints of H-Anim's level of articulation 2.

Everyone is modelled as a standard adult of 1.75 m, in metres, and then stretched by `Figure.fit`.
"""

import numpy as np
from numpy.typing import ArrayLike

from townsfolk.formats.body import Site
from townsfolk.formats.hanim import ROOT, Joint
from townsfolk.formats.values import Floats, Vector
from townsfolk.scenes.bodies.looks import Look

HIP, KNEE, ANKLE = 0.91, 0.495, 0.08  # heights
SHOULDER, ELBOW, WRIST, KNUCKLES = 1.38, 1.12, 0.885, 0.795
CHIN, HEAD_HEIGHT = 1.495, 0.255
BALL = 0.105  # ahead of the origin
FINGERS = {2: (0.031, 0.074), 3: (0.0105, 0.082), 4: (-0.0105, 0.076), 5: (-0.031, 0.06)}  # z, long
PHALANGES = (
    "metacarpophalangeal",
    "carpal_proximal_interphalangeal",
    "carpal_distal_interphalangeal",
)
SPINE = {
    "vl5": (1.0, -0.02),
    "vl3": (1.08, -0.015),
    "vl1": (1.15, -0.02),
    "vt10": (1.23, -0.03),
    "vt6": (1.32, -0.035),
    "vt1": (1.45, -0.025),
    "vc4": (1.495, -0.015),
    "vc2": (1.525, -0.01),
    "skullbase": (1.555, -0.005),
}  # y, z


class Figure:
    """The measures that skeleton, skin and head must agree on."""

    def __init__(self, look: Look) -> None:
        self.look = look
        self.youth = float(np.clip((17 - look.age) / 10, 0, 1))
        self.head_scale = (look.height / 1.75) ** 0.3 * 1.04  # heads differ far less than bodies
        self._chin = look.height - self.head_scale * HEAD_HEIGHT
        self._breadth = (self._chin / CHIN) ** 0.85
        self.chest = 0.16 - 0.018 * look.curves + 0.016 * look.weight  # half widths
        self.waist = 0.148 - 0.026 * look.curves + 0.034 * look.weight + 0.012 * self.youth
        self.hips = 0.162 + 0.012 * look.curves + 0.022 * look.weight - 0.01 * self.youth
        self.limbs = 1 - 0.07 * look.curves + 0.13 * look.weight  # times the standard thickness
        self.leg_x = 0.535 * self.hips
        self._rows = self._skeleton()
        self.index = {name: index for index, name in enumerate(self._rows)}

    def fit(self, points: ArrayLike) -> Floats:
        """Take (..., 3) points from the standard adult to this person."""
        x, y, z = np.moveaxis(np.asarray(points, np.float64), -1, 0)
        hip = self._chin * (HIP / CHIN - 0.015 * self.youth)
        top = self.look.height
        y = np.interp(y, (0, HIP, CHIN, CHIN + HEAD_HEIGHT), (0, hip, self._chin, top))
        return np.stack([x * self._breadth, y, z * self._breadth], axis=-1)

    def fit_head(self, points: ArrayLike) -> Floats:
        """Take (..., 3) points around the middle of the standard head to this person."""
        middle = (0, self.look.height - self.head_scale * HEAD_HEIGHT / 2, 0.008)
        return np.asarray(np.multiply(points, self.head_scale) + middle)

    def arm_x(self, y: float) -> float:
        """The middle of the left arm at a height. It hangs just clear of the body."""
        shoulder = self.chest + 0.014
        elbow = max(shoulder + 0.042, self.waist + 0.07)
        wrist = max(elbow + 0.018, self.hips + 0.066)
        return float(np.interp(y, (WRIST, ELBOW, SHOULDER), (wrist, elbow, shoulder)))

    def joints(self) -> tuple[Joint, ...]:
        centres = self.fit([centre for _, centre in self._rows.values()]).tolist()
        return tuple(
            Joint(name, self.index.get(parent), (x, y, z))
            for (name, (parent, _)), (x, y, z) in zip(self._rows.items(), centres, strict=True)
        )

    def sites(self) -> tuple[Site, ...]:
        sites = [Site("skull_vertex_pt", self.index["skullbase"], (0.0, self.look.height, 0.0))]
        for side, sign in (("l", 1), ("r", -1)):
            z, length = FINGERS[2]
            fingertip = (sign * self.arm_x(WRIST), KNUCKLES - length, z)
            for name, joint, point in (
                ("carpal_distal_phalanx_2_tip", "carpal_distal_interphalangeal_2", fingertip),
                ("calcaneus_posterior_pt", "talocrural", (sign * self.leg_x, 0.02, -0.07)),
            ):
                x, y, z = self.fit(point).tolist()
                sites.append(Site(f"{side}_{name}", self.index[f"{side}_{joint}"], (x, y, z)))
        return tuple(sites)

    def _skeleton(self) -> dict[str, tuple[str, Vector]]:
        """The parent and centre of each joint."""
        rows: dict[str, tuple[str, Vector]] = {}

        def chain(parent: str, centres: dict[str, Vector], side: str = "") -> None:
            for name, (x, y, z) in centres.items():
                rows[side + name] = (parent, (-x if side == "r_" else x, y, z))
                parent = side + name

        chain("", {ROOT: (0, 0.94, 0), "sacroiliac": (0, 0.93, -0.01)})
        for side in ("l_", "r_"):
            chain("sacroiliac", self._leg(), side)
        chain(ROOT, {name: (0, y, z) for name, (y, z) in SPINE.items()})
        for side in ("l_", "r_"):
            chain("vt1", self._arm(), side)
            for digit in self._digits():
                chain(f"{side}radiocarpal", digit, side)
        return rows

    def _leg(self) -> dict[str, Vector]:
        x = self.leg_x
        return {
            "hip": (x, HIP, 0),
            "knee": (x, KNEE, 0),
            "talocrural": (x, ANKLE, -0.015),
            "tarsometatarsal_2": (x, 0.04, 0.05),
            "metatarsophalangeal_2": (x, 0.015, BALL),
            "tarsal_distal_interphalangeal_2": (x, 0.015, 0.155),
        }

    def _arm(self) -> dict[str, Vector]:
        return {
            "sternoclavicular": (0.025, 1.43, 0.02),
            "acromioclavicular": (self.chest - 0.02, 1.43, -0.015),
            "shoulder": (self.arm_x(SHOULDER) - 0.008, SHOULDER - 0.01, -0.01),
            "elbow": (self.arm_x(ELBOW), ELBOW, -0.015),
            "radiocarpal": (self.arm_x(WRIST), WRIST, 0),
        }

    def _digits(self) -> list[dict[str, Vector]]:
        x = self.arm_x(WRIST)
        digits: list[dict[str, Vector]] = [
            {
                "carpometacarpal_1": (x - 0.004, WRIST - 0.025, 0.02),
                "metacarpophalangeal_1": (x - 0.01, WRIST - 0.058, 0.048),
                "carpal_interphalangeal_1": (x - 0.015, WRIST - 0.082, 0.058),
            }
        ]
        for finger, (z, length) in FINGERS.items():
            digit = {f"carpometacarpal_{finger}": (x, WRIST - 0.03, 0.6 * z)}
            for joint, share in zip(PHALANGES, (0, 0.42, 0.72), strict=True):
                digit[f"{joint}_{finger}"] = (x, KNUCKLES - share * length, z)
            digits.append(digit)
        return digits
