"""GeoPackage's geometry encoding (OGC 12-128, clause 2.1.3): a short header, then ISO WKB."""

import sqlite3
import struct
from collections.abc import Sequence
from functools import partial

import shapely
from shapely import Geometry

HEADER = struct.Struct("<2sBBi")  # magic, version, flags, reference system
LITTLE_ENDIAN = 0b1
EMPTY = 0b1_0000
ENVELOPE_BYTES = (0, 32, 48, 48, 64)  # by bits 1 to 3 of the flags; we write none, others may


def to_blobs(shapes: Sequence[Geometry], srs_id: int) -> list[bytes]:
    """Encode shapes that are in the reference system `srs_id`."""
    headers = [HEADER.pack(b"GP", 0, LITTLE_ENDIAN | flag, srs_id) for flag in (0, EMPTY)]
    bodies = shapely.to_wkb(shapes, flavor="iso", byte_order=1)
    empties = shapely.is_empty(shapes).tolist()
    return [headers[empty] + body for empty, body in zip(empties, bodies, strict=True)]


def from_blobs(blobs: Sequence[bytes]) -> list[Geometry]:
    """Decode shapes, whichever program wrote them."""
    bodies = [blob[HEADER.size + ENVELOPE_BYTES[blob[3] >> 1 & 0b111] :] for blob in blobs]
    return list(shapely.from_wkb(bodies))


def add_index_functions(connection: sqlite3.Connection) -> None:
    """Define what the triggers of an R-tree index call, in case a GIS has added one to a layer."""
    connection.create_function("ST_IsEmpty", 1, lambda blob: bool(blob[3] & EMPTY))
    for side, name in enumerate(("ST_MinX", "ST_MinY", "ST_MaxX", "ST_MaxY")):
        connection.create_function(name, 1, partial(_bound, side))


def _bound(side: int, blob: bytes) -> float:
    return float(shapely.bounds(from_blobs([blob]))[0, side])
