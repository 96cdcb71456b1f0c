"""The humanoid bones of VRM, which are also Unity's and those of the VMC protocol."""

from townsfolk.formats import hanim

_CENTRAL = {
    "hips": hanim.ROOT,
    "spine": "vl5",
    "chest": "vt12",
    "upperchest": "vt6",
    "neck": "vc7",
    "head": hanim.HEAD,
    "jaw": "temporomandibular",
}
_PAIRED = {
    "eye": "eyeball_joint",
    "shoulder": "sternoclavicular",
    **dict(zip(("upperarm", "lowerarm", "hand"), hanim.ARM, strict=True)),
    **dict(zip(("upperleg", "lowerleg", "foot"), hanim.LEG, strict=True)),
    "toes": hanim.TOE,
    **{
        finger + bone: joint
        for number, finger in enumerate(("thumb", "index", "middle", "ring", "little"), 1)
        for bone, joint in zip(
            ("proximal", "intermediate", "distal"), hanim.finger(number)[-3:], strict=True
        )
    },
}
_THUMB_1_0 = dict(zip(("thumbmetacarpal", "thumbproximal"), hanim.finger(1), strict=False))


def _table(paired: dict[str, str]) -> dict[str, str]:
    return _CENTRAL | {
        word + bone: f"{word[0]}_{joint}"
        for word in ("left", "right")
        for bone, joint in paired.items()
    }


# H-Anim's name for each bone, which is written in lower case.
VRM_0 = _table(_PAIRED)
VRM_1 = _table(_PAIRED | _THUMB_1_0)
