import gzip
from dataclasses import replace

import numpy as np
import pytest

from support.figures import puppet
from support.playing import played_joints
from support.scenes import image
from support.sheets import steady_pose
from townsfolk.formats.body_reader import read_body
from townsfolk.formats.contents import kind_of
from townsfolk.formats.motion_reader import read_motion
from townsfolk.formats.values import FormatError
from townsfolk.formats.x3d_writer import write_x3d
from townsfolk.scenes.bodies import make_body
from townsfolk.whd_client.baking import bake_glb

PROTOS = """#VRML V2.0 utf8
PROTO Humanoid [ exposedField SFString name "" exposedField MFNode humanoidBody []
  exposedField MFNode joints [] exposedField SFVec3f scale 1 1 1 ]
  { Transform { scale IS scale children IS humanoidBody } }
PROTO Joint [ exposedField SFString name "" exposedField SFVec3f center 0 0 0
  exposedField SFRotation rotation 0 0 1 0 exposedField MFNode children [] ]
  { Transform { center IS center rotation IS rotation children IS children } }
PROTO Segment [ exposedField SFString name "" exposedField MFNode children [] ]
  { Group { children IS children } }
"""


def box(x, y, height, look=""):
    shape = f"Shape {{ {look} geometry Box {{ size 4 {height} 4 }} }}"
    return f"Segment {{ children Transform {{ translation {x} {y} 0 children {shape} }} }}"


def joint(name, x, y, *children):
    inside = ",\t".join(children)
    return f'DEF hanim_{name} Joint {{ name "{name}" center {x},{y},0 children [ {inside} ] }}'


def doll(look="", inside="", after=""):
    """An H-Anim 1.1 body 80 units tall, scaled to 1.8 m, whose list of joints is empty."""
    limbs = []
    for side, x in (("l", 4), ("r", -4)):
        ankle = joint(f"{side}_ankle", x, 3, box(x, 1.5, 3))
        limbs.append(joint(f"{side}_hip", x, 40, joint(f"{side}_knee", x, 22, ankle)))
        elbow = joint(f"{side}_elbow", 2 * x, 50, joint(f"{side}_wrist", 2 * x, 38))
        limbs.append(joint(f"{side}_shoulder", 2 * x, 63, elbow))
    head = joint("skullbase", 0, 70, box(0, 75, 10, look), inside)
    root = joint("HumanoidRoot", 0, 42, *limbs, joint("vl5", 0, 45, head))
    humanoid = f'Humanoid {{ name "Doll" scale .0225 .0225 .0225 joints [] humanoidBody [{root}] }}'
    return (PROTOS + humanoid + after).encode()


def centre(body, name):
    return next(joint.centre for joint in body.joints if joint.name == name)


def test_the_skeleton_is_walked_and_the_scale_applied():
    body = read_body("doll.wrl", doll())
    assert (body.name, len(body.joints), body.skinned, body.notes) == ("Doll", 15, False, ())
    assert (body.height, body.leg_length) == pytest.approx((1.8, 0.9))
    assert centre(body, "l_talocrural") == pytest.approx((0.09, 0.0675, 0))
    arm = next(joint for joint in body.joints if joint.name == "l_shoulder")
    assert body.joints[arm.parent].name == "vl5"  # where the file hangs it from the root
    assert np.abs(steady_pose(body, speed=1.3).rotations[:, 0]).max() > 0.1


def test_gzip_scripts_repeated_names_and_odd_white_space_do_no_harm():
    script = (
        'DEF hanim_l_hip Script { url "javascript: function initialize() { while (true) {} }" }'
    )
    data = gzip.compress(doll(inside=script, after=script).replace(b"\n", b" ,\r\n\t"))
    assert read_body("doll.wrz", data).joints == read_body("doll.wrl", doll()).joints
    assert kind_of("doll.wrz", data) == "body"


def test_what_is_missing_or_on_the_web_is_noted_and_not_asked_for():
    asked = []
    look = 'appearance Appearance { texture ImageTexture { url "http://example.org/face.png" } }'
    data = doll(look, inside='Inline { url ["hat.wrl" "https://example.org/hat.wrl"] }')
    body = read_body("doll.wrl", data, asked.append)
    assert sorted(asked) == ["doll.joints.json", "hat.wrl"]
    assert not any(part.material.texture for part in body.parts)
    assert ["is missing" in body.notes[0], "is on the web" in body.notes[1]] == [True, True]


def test_a_texture_is_baked_once_for_all_its_segments():
    look = 'appearance Appearance { texture ImageTexture { url "face.png" } }'
    picture = image(mode="RGBA")
    body = read_body("doll.wrl", doll(look, box(0, 60, 4, look)), {"face.png": picture}.get)
    assert [part.material.cutout for part in body.parts if part.material.texture] == [True, True]
    assert bake_glb(body).count(picture) == 1


def test_routed_interpolators_are_a_clip():
    kick = """DEF Kick_Time TimeSensor { cycleInterval 2 }
    DEF Swing OrientationInterpolator { key [0 .5 1] keyValue [1 0 0 0, 1 0 0 -1.5708, 1 0 0 0] }
    ROUTE Kick_Time.fraction_changed TO Swing.set_fraction
    ROUTE Swing.value_changed TO hanim_l_hip.set_rotation"""
    body = read_body("doll.wrl", doll(after=kick))
    for clip in (*body.clips, read_motion("doll.wrl", doll(after=kick))):
        assert (clip.name, clip.duration, clip.joints, clip.loops) == ("Kick", 2, ("l_hip",), True)
        joints = played_joints(body, clip, clip.fps)
        assert joints["l_knee"] - joints["l_hip"] == pytest.approx((0, 0, 0.405), abs=1e-3)


SKINNED = """<X3D><head><unit category='length' name='cm' conversionFactor='0.01'/></head><Scene>
<HAnimHumanoid name='post' {binding}>
 <HAnimJoint DEF='root' name='humanoid_root' {root} skinCoordIndex='0 1' skinCoordWeight='2 1'>
  <HAnimJoint DEF='Joe_skullbase' {head} skinCoordIndex='1 2' skinCoordWeight='1 1'>
   <HAnimDisplacer name='grow' coordIndex='2' displacements='0 10 0'/>
   <HAnimSegment><HAnimSite name='skull_tip' translation='{tip}'/></HAnimSegment>
 </HAnimJoint></HAnimJoint>
 <HAnimJoint USE='root' containerField='joints'/>
 <HAnimJoint USE='Joe_skullbase' containerField='joints'/>
 <Coordinate DEF='points' containerField='skinCoord' point='0 0 0 20 100 0 0 170 0'/>
 <Shape containerField='skin'><IndexedFaceSet coordIndex='0 1 2'><Coordinate USE='points'/>
 </IndexedFaceSet></Shape>
 <HAnimMotion name='nod' frameDuration='0.5' joints='IGNORED, skullbase'
  channels='1 Xposition, 2 Yrotation Xrotation' values='9 0 0, 9 0 90'/>
</HAnimHumanoid></Scene></X3D>"""


@pytest.mark.parametrize(
    "form",
    [
        {"root": "center='0 90 0'", "head": "center='0 150 0'", "tip": "0 170 0", "binding": ""},
        {
            "root": "translation='0 90 0'",
            "head": "translation='0 60 0'",
            "tip": "0 20 0",
            "binding": "jointBindingPositions='0 -90 0 0 -150 0'",
        },
    ],
)
def test_a_skin_with_its_site_displacer_and_motion(form):
    body = read_body("post.x3d", SKINNED.format(**form).encode())
    [part], [site], [clip] = body.parts, body.sites, body.clips
    upward = part.positions[:, 1].argsort()
    assert part.positions[upward, 1] == pytest.approx([0, 1, 1.7])
    assert (part.weights * part.influences).sum(axis=1)[upward].tolist() == [0, 0.5, 1]
    assert (site.joint, *site.position) == pytest.approx((1, 0, 1.7, 0))
    assert part.displacers[0].offsets == pytest.approx(np.array([(0, 0.1, 0)]))
    assert (clip.fps, clip.joints) == (2, ("skullbase",))
    assert clip.rotations[1, 0] == pytest.approx((0.5**0.5, 0, 0, 0.5**0.5))
    assert "legs keep still" in body.notes[0]


def test_a_bare_skeleton_is_drawn_as_sticks():
    body = read_body("james.x3d", write_x3d(replace(make_body("james", "low"), parts=())))
    assert len(body.parts) == 70
    assert 1.6 < body.height + 0.1 < 1.9


def test_what_is_written_reads_back():
    james = make_body("james", "low")
    body = read_body("james.x3d", write_x3d(james))
    assert [joint.name for joint in body.joints] == [joint.name for joint in james.joints]
    assert body.height == pytest.approx(james.height, abs=1e-3)
    assert (len(body.sites), body.notes) == (len(james.sites), ())
    assert read_body("puppet.x3d", write_x3d(puppet())).clips[0].displacers == ("bulge",)


def test_a_scene_is_no_body():
    scene = b"#VRML V2.0 utf8\nDEF Joint Shape { geometry Box {} }"
    assert kind_of("room.wrl", scene) is None
    assert kind_of("town.wrl", doll(after="Shape { geometry Box {} }" * 30)) is None
    with pytest.raises(FormatError, match=r"room\.wrl holds no H-Anim humanoid"):
        read_body("room.wrl", scene)
    with pytest.raises(FormatError, match=r"doll.wrl, line 10: center .* has 2 numbers"):
        read_body("doll.wrl", doll().replace(b"0,70,0", b"0,70"))
