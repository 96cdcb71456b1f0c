"""Small BVH files of the tests' own, and forward kinematics that shares no code with the reader."""

import warnings

import numpy as np
from scipy.spatial.transform import Rotation

# For each joint its parent and its offset in a T pose, in metres. "{}" stands for the side.
BONES = {
    "pelvis": (None, (0, 0.95, 0)),
    "back": ("pelvis", (0, 0.1, 0)),
    "chest": ("back", (0, 0.2, 0)),
    "neck": ("chest", (0, 0.22, 0)),
    "head": ("neck", (0, 0.1, 0.01)),
    "{}collar": ("chest", (0.03, 0.17, 0)),
    "{}arm": ("{}collar", (0.15, 0, 0)),
    "{}forearm": ("{}arm", (0.29, 0, 0)),
    "{}hand": ("{}forearm", (0.25, 0, 0)),
    "{}thigh": ("pelvis", (0.09, -0.05, 0)),
    "{}shin": ("{}thigh", (0, -0.42, 0)),
    "{}foot": ("{}shin", (0, -0.4, 0)),
    "{}toe": ("{}foot", (0, -0.06, 0.13)),
}
_NAMINGS = {
    "mixamo": "mixamorig: Hips Spine Spine1 Neck Head {}Shoulder {}Arm {}ForeArm {}Hand {}UpLeg "
    "{}Leg {}Foot {}ToeBase Left Right",
    "max": " Hips Chest Chest2 Neck Head {}Collar {}Shoulder {}Elbow {}Wrist {}Hip {}Knee {}Ankle "
    "{}Toe Left Right",
    "biped": "Bip01~ Pelvis Spine Spine1 Neck Head {}~Clavicle {}~UpperArm {}~Forearm {}~Hand "
    "{}~Thigh {}~Calf {}~Foot {}~Toe0 L R",
    "vroid": "J_Bip_ C_Hips C_Spine C_Chest C_Neck C_Head {}_Shoulder {}_UpperArm {}_LowerArm "
    "{}_Hand {}_UpperLeg {}_LowerLeg {}_Foot {}_ToeBase L R",
    "unreal": " pelvis spine_01 spine_02 neck_01 head clavicle_{} upperarm_{} lowerarm_{} hand_{} "
    "thigh_{} calf_{} foot_{} ball_{} l r",
    "poser": " hip abdomen chest neck head {}Collar {}Shldr {}ForeArm {}Hand {}Thigh {}Shin {}Foot "
    "{}Toe l r",
    "acclaim": " root lowerback thorax lowerneck head {}clavicle {}humerus {}radius {}wrist "
    "{}femur {}tibia {}foot {}toes l r",
    "smpl": " pelvis spine1 spine2 neck head {}_collar {}_shoulder {}_elbow {}_wrist {}_hip "
    "{}_knee {}_ankle {}_foot left right",
    "blender": "DEF- hips spine chest neck head shoulder.{} upper_arm.{} forearm.{} hand.{} "
    "thigh.{} shin.{} foot.{} toe.{} L R",
    "unknown": "k_ a b c d e f{} g{} h{} i{} j{} k{} m{} n{} 7 3",
}
NAMINGS = tuple(_NAMINGS)
JOINTS = {
    name.format(side): (parent and parent.format(side), np.multiply(offset, (sign, 1, 1)))
    for side, sign in (("r", -1), ("l", 1))
    for name, (parent, offset) in BONES.items()
}
LIMBS = [
    [side + joint for joint in limb]
    for limb in (("arm", "forearm", "hand"), ("thigh", "shin", "foot"))
    for side in "lr"
]  # in the order of H-Anim's ARMS and LEGS
Z_UP = Rotation.from_euler("x", 90, degrees=True)


def names(naming):
    prefix, *words, left, right = (word.replace("~", " ") for word in _NAMINGS[naming].split(" "))
    return {
        joint.format(side): prefix + word.format(sided)
        for joint, word in zip(BONES, words, strict=True)
        for side, sided in (("l", left), ("r", right))
    }


def dance(frames=12):
    """For each joint its rotations within its parent, different on the left and on the right."""
    wave = np.sin(np.linspace(0, 2 * np.pi, frames, endpoint=False))[:, None]
    swings = {
        "pelvis": ((0, 0, 0), (3, 8, 2)),
        "back": ((0, 0, 0), (10, 12, 0)),
        "head": ((0, 0, 0), (0, 30, 0)),
        "larm": ((0, 0, -60), (30, 0, 15)),
        "rarm": ((0, 0, -10), (0, 30, 20)),
        "lforearm": ((0, -40, 0), (0, 30, 0)),
        "rforearm": ((0, 70, 0), (0, 25, 0)),
        "lthigh": ((-20, 0, 5), (20, 0, 0)),
        "lshin": ((35, 0, 0), (-30, 0, 0)),
        "rthigh": ((-10, 0, 0), (-8, 0, 0)),
        "rshin": ((20, 0, 0), (16, 0, 0)),
    }
    mean_and_swing = [swings.get(joint, ((0, 0, 0),) * 2) for joint in JOINTS]
    return {
        joint: Rotation.from_euler("xyz", mean + wave * swing, degrees=True)
        for joint, (mean, swing) in zip(JOINTS, mean_and_swing, strict=True)
    }


def bvh(naming="mixamo", *, unit=1.0, world=None, axes=None, orders=("ZXY",), travel=0.0):
    """The dance as a file. `axes` gives joints frames of their own, and so another rest pose."""
    world, turns, called = world or Rotation.identity(), dance(), names(naming)
    frame_of = {None: world.inv()} | dict.fromkeys(JOINTS, world.inv()) | (axes or {})
    columns = []

    def text(joint, depth):
        parent, offset = JOINTS[joint]
        offset, order = frame_of[parent].inv().apply(offset) / unit, orders[depth % len(orders)]
        channels = [f"{axis}rotation" for axis in order]
        if parent is None:
            steps = np.outer(np.linspace(0, travel, len(turns[joint])), (0, 0, 1))
            columns.append(offset + world.apply(steps) / unit)
            channels = ["Xposition", "Yposition", "Zposition", *channels]
        turn = frame_of[parent].inv() * turns[joint] * frame_of[joint]
        with warnings.catch_warnings(action="ignore"):  # of gimbal lock
            columns.append(turn.as_euler(order, degrees=True))
        below = [text(child, depth + 1) for child in JOINTS if JOINTS[child][0] == joint]
        return (
            f"{'JOINT' if parent else 'ROOT'} {called[joint]}\n{{\n"
            f"OFFSET {_row(offset if parent else np.zeros(3))}\n"
            f"CHANNELS {len(channels)} {' '.join(channels)}\n"
            + ("".join(below) or "End Site\n{\nOFFSET 0 0 0\n}\n")
            + "}\n"
        )

    hierarchy, rows = text("pelvis", 0), np.hstack(columns)
    heading = f"MOTION\nFrames: {len(rows)}\nFrame Time: 0.1\n"
    return f"HIERARCHY\n{hierarchy}{heading}" + "".join(_row(row) + "\n" for row in rows)


def bone_axes():
    """Frames in which every bone lies along x, as many game rigs have them."""
    children = dict(reversed(JOINTS.values()))
    return {
        joint: Rotation.align_vectors([children.get(joint, offset)], [(1, 0, 0)])[0]
        * Rotation.from_euler("x", 37 * number, degrees=True)
        for number, (joint, (_, offset)) in enumerate(JOINTS.items())
    }


def _row(numbers):
    return " ".join(f"{number:.6f}" for number in numbers)


def bvh_positions(text, frame):
    """Where each joint of a BVH file is in one frame, by 4 x 4 matrices."""
    head, motion = text.split("MOTION")
    values = iter(map(float, motion.strip().splitlines()[2 + frame].split()))
    stack, positions = [np.eye(4)], {}
    for word, *rest in filter(None, map(str.split, head.splitlines())):
        if word in ("ROOT", "JOINT", "End"):
            name, own = " ".join(rest), np.eye(4)
            stack.append(stack[-1])
        elif word == "OFFSET":
            own[:3, 3] = rest
        elif word == "CHANNELS":
            for channel in rest[1:]:
                axis, value = "XYZ".index(channel[0]), next(values)
                if channel.endswith("position"):
                    own[axis, 3] = value
                else:
                    i, j, angle = (axis + 1) % 3, (axis + 2) % 3, np.radians(value)
                    step = np.eye(4)
                    step[i, i] = step[j, j] = np.cos(angle)
                    step[j, i], step[i, j] = np.sin(angle), -np.sin(angle)
                    own = own @ step
            stack[-1] = stack[-1] @ own
            positions[name] = stack[-1][:3, 3]
        elif word == "}":
            stack.pop()
    return positions


def limb_errors(source, posed, *, align=False):
    """Degrees between the bones of two (frames, limbs, 3 joints, 3) arrays of positions.

    With `align`, after the one turn about the vertical that fits all frames best.
    """
    first, second = (np.diff(each, axis=2).reshape(-1, 3) for each in (source, posed))
    if align:
        heading = np.angle(
            np.vdot(first[:, 2] + 1j * first[:, 0], second[:, 2] + 1j * second[:, 0])
        )
        first = Rotation.from_euler("y", heading).apply(first)
    across = np.linalg.norm(np.cross(first, second), axis=1)
    return np.degrees(np.arctan2(across, (first * second).sum(axis=1)))
