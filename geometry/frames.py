"""Conversions between the frames of reference in use.

The city is x east, y north, z up, in metres around its origin. H-Anim and glTF are y up.
Longitude and latitude (WGS84) appear only at the edges.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike, NDArray
from pyproj import Proj


@dataclass(frozen=True, kw_only=True)
class Origin:
    """The point of the earth at x = 0, y = 0 of a scene.

    Metres are those of a transverse Mercator projection centred here. Its scale is off by less
    than 1 in 30,000 within 50 km.
    """

    longitude: float
    latitude: float

    @property
    def proj_string(self) -> str:
        """The scene's reference system, as PROJ writes it."""
        return f"+proj=tmerc +lat_0={self.latitude} +lon_0={self.longitude} +datum=WGS84 +units=m"

    @cached_property
    def _projection(self) -> Proj:
        return Proj(self.proj_string)

    def to_metres(self, lon_lat: ArrayLike) -> NDArray[np.float64]:
        """Turn (..., 2) degrees of longitude and latitude into (..., 2) metres."""
        return self._project(lon_lat, inverse=False)

    def to_lon_lat(self, metres: ArrayLike) -> NDArray[np.float64]:
        """Turn (..., 2) metres into (..., 2) degrees of longitude and latitude."""
        return self._project(metres, inverse=True)

    def _project(self, points: ArrayLike, *, inverse: bool) -> NDArray[np.float64]:
        array = np.asarray(points, np.float64)
        return np.stack(self._projection(array[..., 0], array[..., 1], inverse=inverse), axis=-1)


def to_y_up(points: ArrayLike) -> NDArray[np.float64]:
    """Turn (..., 3) city coordinates into those of H-Anim and glTF: north becomes -z."""
    x, y, z = np.moveaxis(np.asarray(points, np.float64), -1, 0)
    return np.stack([x, z, -y], axis=-1)


def to_z_up(points: ArrayLike) -> NDArray[np.float64]:
    """Turn (..., 3) H-Anim or glTF coordinates into the city's."""
    x, y, z = np.moveaxis(np.asarray(points, np.float64), -1, 0)
    return np.stack([x, -z, y], axis=-1)
