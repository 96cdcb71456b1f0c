"""Cuts segments where they meet, by snap rounding (Hobby, 1999).

Each square of the grid that holds an end or a crossing is hot, and each segment is led through the
centres of the hot squares that it meets. GEOS does the same, but takes four times as long, because
it makes an object of every piece.

Invariant: the edges that come out meet only at their ends, which lie on the grid.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from townsfolk.city_db.passes.shapes import Numbers, Vector, runs
from townsfolk.city_db.passes.threads import in_parallel

GRID = 2.0**-7  # m, about 8 mm; corners snap to it, and as a power of two it is exact

_BAND = 384  # squares; only what lies side by side in one band of this height is compared
_BATCH = 20_000  # stretches at a time, so that their pairs stay in the processor's cache
_NUDGE = (0.000_739_085, 0.000_271_828)  # squares; no round figure then meets a square's corner

Squares = NDArray[np.complex128]  # x + iy, in squares of the grid


class _Stretches(NamedTuple):
    """The part of each segment in each band. With the bands laid end to end, it is an interval."""

    segment: Numbers
    low: Vector  # rising
    high: Vector


def noded(starts: Vector, ends: Vector) -> tuple[Vector, Numbers]:
    """The (V, 2) corners and the (E, 2) edges between them, each once, of (N, 2) segments."""
    corner = np.floor(np.minimum(starts, ends).min(axis=0)) - 1
    a, b = (((xy - corner) / GRID + _NUDGE).view(np.complex128).ravel() for xy in (starts, ends))
    width = int(max(a.real.max(), b.real.max())) + 4
    stretches = _stretches(a, b, width)
    batches = np.array_split(np.arange(len(stretches.low)), len(stretches.low) // _BATCH + 1)

    crossings = in_parallel(lambda batch: _crossings(a, b, stretches, batch), batches)
    hot = np.round(np.concatenate([a, b, *crossings]))
    bands, rows = np.divmod(hot.imag.astype(np.int64), _BAND)
    places, rows = np.divmod(
        _distinct((bands * width + hot.real.astype(int)) * _BAND + rows), _BAND
    )
    hot = places % width + 1j * (places // width * _BAND + rows)

    stations = places.astype(float)
    met = in_parallel(lambda batch: _meetings(a, b, stretches, batch, hot, stations), batches)
    segment, square = np.concatenate(met, axis=1)
    edges = _chained(segment, square, b - a, hot)
    return np.column_stack([hot.real, hot.imag]) * GRID + corner, edges


def _stretches(a: Squares, b: Squares, width: int) -> _Stretches:
    bottom, top = np.minimum(a.imag, b.imag), np.maximum(a.imag, b.imag)
    first, last = (np.round(y).astype(np.int64) // _BAND for y in (bottom, top))
    segment, band = runs(first, last + 1)
    start, step = a[segment], (b - a)[segment]
    with np.errstate(divide="ignore"):  # a level segment lies in its band from end to end
        shares = [((band + side) * _BAND - 0.5 - start.imag) / step.imag for side in (0, 1)]
    x = [band * width + start.real + step.real * np.clip(share, 0, 1) for share in shares]
    low, high = np.minimum(*x) - 0.6, np.maximum(*x) + 0.6
    order = np.argsort(low)
    return _Stretches(segment[order], low[order], high[order])


def _crossings(a: Squares, b: Squares, stretches: _Stretches, batch: Numbers) -> Squares:
    """Where the stretches of a batch cross those that come after them."""
    row, later = runs(batch + 1, np.searchsorted(stretches.low, stretches.high[batch]))
    one, other = stretches.segment[batch[row]], stretches.segment[later]
    p, q, r, s = a[one], b[one], a[other], b[other]
    before, after = _turn(s - r, p - r), _turn(s - r, q - r)
    cut = (before * after < 0) & (_turn(q - p, r - p) * _turn(q - p, s - p) < 0)
    return np.asarray(p[cut] + (q[cut] - p[cut]) * (before[cut] / (before[cut] - after[cut])))


def _meetings(
    a: Squares, b: Squares, stretches: _Stretches, batch: Numbers, hot: Squares, stations: Vector
) -> Numbers:
    """The (2, M) pairs of a segment and a hot square that it runs through."""
    row, square = runs(*np.searchsorted(stations, [stretches.low[batch], stretches.high[batch]]))
    segment = stretches.segment[batch[row]]
    p, q = a[segment] - hot[square], b[segment] - hot[square]
    step = q - p
    meets = np.abs(_turn(step, p)) <= (np.abs(step.real) + np.abs(step.imag)) / 2
    for start, end in ((p.real, q.real), (p.imag, q.imag)):
        meets &= (np.minimum(start, end) <= 0.5) & (np.maximum(start, end) >= -0.5)
    return np.stack([segment[meets], square[meets]])


def _chained(segment: Numbers, square: Numbers, steps: Squares, hot: Squares) -> Numbers:
    """Join the squares of each segment in their order, in which both x and y are monotonic."""
    step, centre = steps[segment], hot[square]
    along = (np.sign(step.real) * centre.real + np.sign(step.imag) * centre.imag).astype(np.int64)
    order = np.argsort((segment << 32) + along)
    segment, square = segment[order], square[order]
    pairs = np.stack([square[:-1], square[1:]])[:, segment[:-1] == segment[1:]]
    keys = _distinct(pairs.min(axis=0) * len(hot) + pairs.max(axis=0))
    return np.column_stack(np.divmod(keys, len(hot)))


def _turn(a: Squares, b: Squares) -> Vector:
    return a.real * b.imag - a.imag * b.real


def _distinct(keys: Numbers) -> Numbers:
    """Several times as fast as `np.unique`, which hashes."""
    keys = np.sort(keys)
    return np.asarray(keys[np.diff(keys, prepend=-1) != 0])
