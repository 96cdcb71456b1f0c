"""Spreads work over the cores. Shapely and NumPy let other threads run while they compute."""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar, cast

import numpy as np
import shapely
from shapely.geometry.base import BaseGeometry

from townsfolk.city_db.passes.shapes import Numbers, Shapes, array_of

THREADS = min(os.cpu_count() or 1, 4)  # more would only wait for the interpreter's lock
_SHARE = 250  # shapes that are worth handing to a thread

Item = TypeVar("Item")
Result = TypeVar("Result")
Rows = TypeVar("Rows", Shapes, Numbers)


def in_parallel(work: Callable[[Item], Result], items: Sequence[Item]) -> list[Result]:
    """The results, in the order of the items. No two items may share a prepared shape."""
    if len(items) < 2:
        return [work(item) for item in items]
    with ThreadPoolExecutor(THREADS) as pool:
        return list(pool.map(work, items))


def for_each(work: Callable[[Rows], Shapes], rows: Rows) -> Shapes:
    """The same as `work(rows)`, for a function that treats each row by itself."""
    count = min(len(rows) // _SHARE + 1, 4 * THREADS)
    return np.concatenate(in_parallel(work, cast(list[Rows], np.array_split(rows, count))))


def unions(
    groups: Sequence[Sequence[BaseGeometry]], unite: Callable[..., Any] = shapely.union_all
) -> Shapes:
    """The union of each group of valid shapes. Groups of one size are united in one call."""
    results = array_of(group[0] for group in groups)
    sizes = np.array([len(group) for group in groups])
    batches = [np.flatnonzero(sizes == size) for size in np.unique(sizes[sizes > 1])]

    def united(rows: Numbers) -> None:
        table = array_of(shape for row in rows for shape in groups[row]).reshape(len(rows), -1)
        results[rows] = unite(table, axis=1)

    in_parallel(united, batches)
    return results
