import csv
import re

import numpy as np
import pytest

from support import mocap
from support.needs import shared
from support.playing import played_joints, played_limbs
from townsfolk.formats import hanim
from townsfolk.formats.motion_reader import read_motion
from townsfolk.formats.motions.bap import write_bap
from townsfolk.formats.motions.bap_table import PARAMETERS
from townsfolk.formats.values import FormatError
from townsfolk.scenes.bodies import make_body

JAMES = make_body("james", "low")
QUARTER = 157080


def bap(*frames, version="3.1", flags=186, numbers=None):
    lines = [f"{version} C:\\my gestures\\a.bap 10 {len(frames)}"]
    for number, values in zip(numbers or range(len(frames)), frames, strict=True):
        lines.append(" ".join(str(int(n in values)) for n in range(1, flags + 1)))
        lines.append(" ".join(map(str, [number, *(values[n] for n in sorted(values))])))
    return "\n".join(lines)


def read(text):
    return read_motion("a.bap", text.encode())


def direction(clip, start, end, frame=0):
    joints = played_joints(JAMES, clip, frame)
    return (joints[end] - joints[start]) / np.linalg.norm(joints[end] - joints[start])


def test_the_table_has_the_joints_of_the_standard():
    with shared("data/motion/bap_table.csv").open() as file:
        names = [row["name"] for row in csv.DictReader(file)]
    for name, parameter in zip(names, PARAMETERS, strict=True):
        joint = "" if "_tr_" in name else name.replace("_rt_body", "").rpartition("_")[0]
        assert parameter.joint == (hanim.standard_name(joint) or "")


@pytest.mark.parametrize(
    ("values", "start", "end", "wanted"),
    [
        ({33: QUARTER}, "r_shoulder", "r_elbow", (0, 0, 1)),
        ({34: QUARTER}, "l_shoulder", "l_elbow", (1, 0, 0)),
        ({39: QUARTER}, "r_elbow", "r_radiocarpal", (0, 0, 1)),
        ({39: -QUARTER}, "r_elbow", "r_radiocarpal", (0, 0, 1)),  # as Greta writes it
        ({4: -QUARTER}, "l_hip", "l_knee", (0, 0, 1)),
        ({11: QUARTER}, "r_knee", "r_talocrural", (0, 0, -1)),
        ({122: QUARTER}, "vl5", "vt1", (0, 0, 1)),
        ({184: QUARTER}, "r_hip", "l_hip", (0, 0, -1)),
    ],
)
def test_a_parameter_moves_its_limb_the_right_way(values, start, end, wanted):
    assert direction(read(bap(values)), start, end) @ wanted > 0.95


def test_a_value_lasts_until_it_is_set_again_and_over_skipped_frames():
    clip = read(bap({38: QUARTER}, {}, {38: 0}, numbers=(0, 1, 5)))
    assert (clip.frames, clip.fps, clip.joints) == (6, 10, ("l_elbow",))
    assert clip.rotations[:, 0, 0].round(2).tolist() == [-0.71] * 5 + [0]


def test_only_the_short_form_of_version_3_2_counts_in_half_turns():
    vreng = read(bap({38: 50000}, version="3.2"))
    standard = read(bap({38: QUARTER, 200: 5}, version="3.2", flags=296))
    assert vreng.rotations == pytest.approx(standard.rotations, abs=1e-4)
    assert "VREng" in vreng.notes[0]
    assert "extension" in standard.notes[0]


def test_a_back_is_not_broken_sideways():
    clip = read(bap({120: QUARTER, 33: QUARTER}))
    assert clip.joints == ("r_shoulder",)
    assert "BAP 120" in clip.notes[0]


def test_bent_legs_lower_the_body_and_a_jump_lifts_it():
    sitting = played_joints(
        JAMES, read(bap({4: -QUARTER, 5: -QUARTER, 10: QUARTER, 11: QUARTER})), 0
    )
    assert sitting["l_talocrural"][1] == pytest.approx(0.081, abs=0.005)
    assert played_joints(JAMES, read(bap({181: 300})), 0)["l_talocrural"][1] > 0.37


def test_what_is_written_reads_back_the_same():
    first = read(bap({32: 40000, 34: 90000, 36: -70000, 38: 50000, 181: 25, 184: 9000, 186: 7000}))
    again = read_motion("b.bap", write_bap(first))
    assert again.joints == first.joints
    assert again.rotations == pytest.approx(first.rotations, abs=1e-4)
    assert again.shifts == pytest.approx(first.shifts)


def test_a_captured_motion_can_be_written():
    clip = read_motion("dance.bvh", mocap.bvh().encode())
    limbs = [played_limbs(JAMES, each, (0, 4)) for each in (clip, read(write_bap(clip).decode()))]
    assert mocap.limb_errors(*limbs).max() < 10


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (bap({4: 1}) + " 2", "line 3: the flags above ask for a frame number and 1 values"),
        (bap({4: "x"}), 'line 3: "x" is not a usable number'),
        (bap({4: 1}).replace(" 10 ", " 0 "), "line 1: the frame rate 0"),
        (bap({4: 1}, flags=68), "line 2: 68 flags are those of a face"),
        (bap({}, {}, numbers=(0, 10**9)), "too many"),
        (bap(), "line 1: no frame follows"),
    ],
)
def test_a_fault_is_named_with_its_line(text, message):
    with pytest.raises(FormatError, match=f"a.bap.*{re.escape(message)}"):
        read(text)
