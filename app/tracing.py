"""Records where each person who is sent somewhere really walks, from the broker's topics."""

from collections import defaultdict
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import msgspec
import numpy as np

from townsfolk.geometry.frames import Origin
from townsfolk.protocols import streams
from townsfolk.protocols.connection import Connection
from townsfolk.protocols.messages import Accepted, Ended, Frame, Tick

INTERVAL = 0.5  # s between the points of a track
_SHORTEST = 0.1  # s; a line needs two points, even if the order ended as it began


@dataclass(slots=True)
class _Track:
    name: str
    origin: list[float] | None
    times: list[float] = field(default_factory=list)
    points: list[tuple[float, float, float]] = field(default_factory=list)
    levels: list[int] = field(default_factory=list)
    status: str = ""

    def feature(self) -> dict[str, Any]:
        points = np.array(self.points)
        if self.origin:
            origin = Origin(longitude=self.origin[0], latitude=self.origin[1])
            coordinates = origin.to_lon_lat(points[:, :2]).round(9)
        else:
            coordinates = points[:, :2].round(3)
        properties = {
            "name": self.name,
            "arrived": self.status == "done",
            "status": self.status,
            "times": self.times,
            "levels": self.levels,
            "heights": points[:, 2].round(2).tolist(),
        }
        line = {"type": "LineString", "coordinates": coordinates.tolist()}
        return {"type": "Feature", "properties": properties, "geometry": line}


class Tracer:
    def __init__(self, connection: Connection) -> None:
        self._topics: dict[str, dict[str, Any]] = defaultdict(dict)
        self._tracks: dict[int, _Track] = {}  # by the order's place in its list
        self._open: dict[int, _Track] = {}
        for topic in (streams.SCENES, streams.PEOPLE, streams.MOTION):
            connection.subscribe(topic, partial(_apply, self._topics[topic]))

    def tick(self, tick: Tick) -> None:
        known = round(tick.time - tick.dt, 3)  # all movement up to then has been heard
        for track in self._open.values():
            if known - track.times[-1] > INTERVAL - 1e-6:
                self._sample(track, known)

    def accepted(self, index: int, accepted: Accepted) -> None:
        if not accepted.key or not accepted.usage.casefold().startswith("send "):
            return
        if person := self._topics[streams.PEOPLE].get(accepted.key.name):
            scene = self._topics[streams.SCENES].get(person["scene"], {})
            track = _Track(accepted.key.name, scene.get("origin"))
            motion = self._topics[streams.MOTION][person["whd"]]
            self._sample(track, motion["time"] if self._moves(track) else accepted.time)
            self._tracks[index] = self._open[index] = track

    def ended(self, index: int, ended: Ended) -> None:
        if track := self._open.pop(index, None):
            track.status = ended.status
            if ended.time > track.times[-1]:
                self._sample(track, ended.time)
            elif len(track.times) == 1:
                self._sample(track, round(track.times[0] + _SHORTEST, 3))

    def geojson(self) -> bytes:
        features = [self._tracks[index].feature() for index in sorted(self._tracks)]
        return msgspec.json.encode({"type": "FeatureCollection", "features": features})

    def _moves(self, track: _Track) -> bool:
        row = self._row(track.name)
        return row is not None and bool(row["speed"] > 0)

    def _row(self, name: str) -> np.void | None:
        person = self._topics[streams.PEOPLE].get(name)
        if not person or not (motion := self._topics[streams.MOTION].get(person["whd"])):
            return None
        rows = np.frombuffer(motion["rows"], streams.MOTION_ROW)
        found = np.flatnonzero(rows["id"] == person["id"])
        return rows[found[0]] if len(found) else None

    def _sample(self, track: _Track, time: float) -> None:
        """Someone who has just been removed is where they were last seen."""
        row = self._row(track.name)
        _, level, x, y, z, *_ = (
            (0, track.levels[-1], *track.points[-1]) if row is None else row.item()
        )
        track.times.append(time)
        track.points.append((x, y, z))
        track.levels.append(level)


def _apply(entries: dict[str, Any], frame: Frame) -> None:
    if frame.snapshot:
        entries.clear()
    for key in frame.remove:
        del entries[key]
    entries.update(frame.put)
