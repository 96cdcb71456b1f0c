"""A recorded motion, whatever file it came from."""

from dataclasses import dataclass

import numpy as np

from townsfolk.formats.hanim import Joint, check_hierarchy
from townsfolk.formats.values import Floats, FormatError, freeze


@dataclass(frozen=True, slots=True, kw_only=True, eq=False)
class Clip:
    """Evenly spaced frames for some joints and displacers, which it knows by name.

    A clip that loops ends with a copy of its first frame.
    """

    name: str
    fps: float
    joints: tuple[str, ...]
    rotations: Floats  # (frames, joints, 4) unit quaternions x, y, z, w, each within its parent
    shifts: Floats | None = None  # (frames, 3) m that the root is moved from rest
    displacers: tuple[str, ...] = ()
    displacements: Floats | None = None  # (frames, displacers) weights, usually 0 to 1
    loops: bool = False
    performer: tuple[Joint, ...] = ()  # the skeleton at rest that it was made for, if known
    notes: tuple[str, ...] = ()  # what a reader had to guess or leave out

    def __post_init__(self) -> None:
        freeze(self, "rotations", np.float64, None, len(self.joints), 4)
        freeze(self, "shifts", np.float64, self.frames, 3)
        freeze(self, "displacements", np.float64, self.frames, len(self.displacers))
        if not (self.frames and 0 < self.fps < np.inf):
            raise FormatError(f"Clip {self.name!r} needs a frame, and a frame rate above 0.")
        if not np.allclose(np.linalg.norm(self.rotations, axis=-1), 1, atol=1e-4):
            raise FormatError(f"The rotations of {self.name!r} must be unit quaternions.")
        if self.displacers and self.displacements is None:
            raise FormatError(f"Clip {self.name!r} names displacers but gives them no weights.")
        if self.performer:
            check_hierarchy(self.performer, self.name)

    @property
    def frames(self) -> int:
        return len(self.rotations)

    @property
    def duration(self) -> float:
        """Seconds from the first frame to the last."""
        return (self.frames - 1) / self.fps
