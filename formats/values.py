"""What the neutral body and clip types share: their error, and arrays that cannot change."""

from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

Vector = tuple[float, float, float]
Floats = NDArray[np.float64]
Indices = NDArray[np.int64]


class FormatError(ValueError):
    """A body, a motion or a file that is not sound. The text names the cause."""


def freeze(owner: Any, field: str, dtype: DTypeLike, *shape: int | None) -> None:
    """Replace a frozen dataclass's field by a checked, read-only copy. None stands for any size."""
    if (value := getattr(owner, field)) is None:
        return
    array = np.array(value, dtype)
    what = f"The {field.replace('_', ' ')} of {owner.name!r}"
    if array.ndim != len(shape) or any(
        wanted not in (None, size) for wanted, size in zip(shape, array.shape, strict=True)
    ):
        wanted = ", ".join("any" if size is None else str(size) for size in shape)
        raise FormatError(f"{what} have the shape {array.shape}, but need ({wanted}).")
    if not np.isfinite(array).all():
        raise FormatError(f"{what} hold a value that is not a finite number.")
    array.flags.writeable = False
    object.__setattr__(owner, field, array)
