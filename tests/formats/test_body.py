from dataclasses import replace

import numpy as np
import pytest

from support.figures import TRIANGLE, puppet, stick_figure
from townsfolk.formats.body import Part, Site
from townsfolk.formats.hanim import Joint, segment_name
from townsfolk.formats.values import FormatError

BODY = puppet()
ROOT, SKIN, NOD = BODY.joints[0], BODY.parts[1], BODY.clips[0]


def test_a_part_keeps_its_own_unchangeable_arrays():
    positions = np.array(TRIANGLE["positions"])
    part = Part(name="fin", positions=positions, triangles=TRIANGLE["triangles"], joint=0)
    positions[:] = 0
    assert part.positions.any()
    with pytest.raises(ValueError, match="read-only"):
        part.positions[0] = 0


def test_leg_length_is_the_height_of_the_hips_or_else_a_guess():
    assert stick_figure(0.7).leg_length == pytest.approx(0.7)
    assert BODY.leg_length == pytest.approx(0.52 * 1.2)


@pytest.mark.parametrize(
    ("sound", "change", "told"),
    [
        (BODY, {"joints": ()}, "begin with a root"),
        (BODY, {"joints": (ROOT, Joint("vl5", 1, (0, 1, 0)))}, "after its parent"),
        (BODY, {"joints": (ROOT, replace(ROOT, parent=0))}, "two joints named"),
        (BODY, {"joints": (ROOT,)}, "'skin' refers to joint 1"),
        (BODY, {"sites": (Site("tip", 5, (0, 0, 0)),)}, "'tip' refers to joint 5"),
        (SKIN, {"triangles": [(0, 1, 3)]}, "refers to vertex 3"),
        (SKIN, {"normals": [(0, 0, 1)]}, r"normals of 'skin'.*need \(3, 3\)"),
        (SKIN, {"positions": np.full((3, 3), np.nan)}, "not a finite number"),
        (SKIN, {"weights": np.ones((3, 4))}, "shares of 1"),
        (SKIN, {"joint": 0}, "either a joint or"),
        (NOD, {"fps": 0}, "frame rate"),
        (NOD, {"rotations": np.zeros((2, 2, 4))}, "unit quaternions"),
        (NOD, {"displacements": None}, "no weights"),
    ],
)
def test_what_is_unsound_is_refused_with_its_cause(sound, change, told):
    with pytest.raises(FormatError, match=told):
        replace(sound, **change)


@pytest.mark.parametrize(
    ("joint", "segment"),
    [
        ("humanoid_root", "sacrum"),
        ("vt10", "t10"),
        ("l_knee", "l_calf"),
        ("r_carpometacarpal_3", "r_metacarpal_3"),
        ("tail", "tail_segment"),
    ],
)
def test_segments_have_their_standard_names(joint, segment):
    assert segment_name(joint) == segment
