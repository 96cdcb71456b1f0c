"""Keeps the topics `people`, `motion` and `routes` in step with a WHD's people."""

from townsfolk.protocols import streams
from townsfolk.protocols.connection import Connection
from townsfolk.whd_client.people import Character, People


class Broadcast:
    def __init__(self, connection: Connection, people: People) -> None:
        self._connection = connection
        self._people = people
        self._name = ""  # under which its motion is published

    def moved(self, time: float) -> None:
        motion = streams.Motion(time=time, rows=self._people.motion_rows())
        self._connection.publish(streams.MOTION, {self._name: motion})

    def changed(self, person: Character, time: float | None = None) -> None:
        """Tell what a person is doing now. With `time`, their row of the motion has changed too."""
        if time is not None:
            self.moved(time)
        entry = streams.Person(
            whd=self._name,
            id=self._people.id_of(person),
            scene=person.scene,
            body=person.body,
            doing=person.doing,
        )
        self._connection.publish(streams.PEOPLE, {person.name: entry})
        if not person.ahead:
            self._connection.publish(streams.ROUTES, {}, remove=[person.name])
            return
        points = [self._people.position(person), *person.ahead]
        way = streams.Way(
            scene=person.scene,
            points=[(point.x, point.y, point.z) for point in points],
            levels=[point.level for point in points],
            goal=person.goal,
        )
        self._connection.publish(streams.ROUTES, {person.name: way})

    def removed(self, person: Character, time: float) -> None:
        for topic in (streams.PEOPLE, streams.ROUTES):
            self._connection.publish(topic, {}, remove=[person.name])
        self.moved(time)

    def everything(self, time: float) -> None:
        """Tell it all to a broker that has just given this WHD a name."""
        self._name = self._connection.name
        self.moved(time)
        for person in self._people:
            self.changed(person)
