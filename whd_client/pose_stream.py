"""Decides whose pose is needed at each step, and publishes the poses that somebody watches."""

import math
from collections.abc import Iterable

from townsfolk.protocols import streams
from townsfolk.protocols.connection import Connection
from townsfolk.protocols.messages import Welcome
from townsfolk.whd_client.acts import Acts
from townsfolk.whd_client.animation import Situation, pose_all
from townsfolk.whd_client.neighbours import Neighbours
from townsfolk.whd_client.people import Character, People

MOST_WATCHED = 48  # people posed at every step; at 0.6 ms each they take a third of it
SELDOM = 1.0  # s between the poses of those who are far away, or whose order nobody watches
_FORGOTTEN = 0.26  # s after which a heading no longer tells how fast somebody turns


class PoseStream:
    def __init__(
        self, connection: Connection, people: People, acts: Acts, neighbours: Neighbours
    ) -> None:
        self._connection = connection
        self._people = people
        self._acts = acts
        self._neighbours = neighbours
        self._watches: dict[str, streams.Watch] = {}
        self._last: dict[Character, tuple[float, float]] = {}  # time and heading of the last pose
        self._published: set[str] = set()
        connection.subscribe(
            streams.WATCHING, lambda frame: streams.follow(self._watches, frame, streams.Watch)
        )
        connection.listen(Welcome, lambda _: self._published.clear())

    def step(self, time: float, pivoting: Iterable[Character]) -> None:
        active = list(dict.fromkeys([*self._acts.busy, *pivoting]))
        if not active and not self._last:
            return
        close, far = self._watched(active)
        due = [
            person
            for person in active
            if person in close
            or person in self._acts.fresh
            or ((person in far or self._acts.is_awaited(person)) and self._is_stale(person, time))
        ]
        self._acts.fresh.clear()
        self.pose(due, time)
        self._last = {person: self._last[person] for person in active if person in self._last}
        shown = close | far
        put = {
            person.name: streams.Pose.of(time, person.hac.pose.rotations, person.hac.pose.shift)
            for person in due
            if person in shown
        }
        gone = self._published - {person.name for person in shown}
        if put or gone:
            self._connection.publish(streams.POSES, put, remove=sorted(gone))
            self._published = (self._published - gone) | put.keys()

    def pose(self, people: list[Character], time: float) -> None:
        """Bring these people's `hac.pose` up to date."""
        humans = [(person.hac, self._situation(person, time)) for person in people]
        pose_all(humans, time, self._neighbours.around)
        for person, (_, situation) in zip(people, humans, strict=True):
            self._last[person] = time, situation.heading

    def _watched(self, active: list[Character]) -> tuple[set[Character], set[Character]]:
        """Who is seen from near by, and who from afar. From afar a walker is only a walker."""
        remoteness: dict[Character, float] = {}
        for person in active if self._watches else ():
            at = self._people.position(person)
            watches = [watch for watch in self._watches.values() if watch.scene == at.scene]
            if shares := [math.dist(w.at, at[2:]) / max(w.reach, 1e-3) for w in watches]:
                remoteness[person] = min(shares)
        nearest = sorted(remoteness, key=remoteness.__getitem__)[:MOST_WATCHED]
        close = {person for person in nearest if remoteness[person] <= 1}
        return close, {person for person in remoteness if not person.ahead} - close

    def _is_stale(self, person: Character, time: float) -> bool:
        return person not in self._last or time - self._last[person][0] > SELDOM - 1e-6

    def _situation(self, person: Character, time: float) -> Situation:
        then, heading = self._last.get(person, (-math.inf, 0.0))
        turned = math.remainder(self._people.heading(person) - heading, math.tau)
        turning = turned / (time - then) if 0 < time - then < _FORGOTTEN else 0.0
        return self._people.situation(person, turning)
