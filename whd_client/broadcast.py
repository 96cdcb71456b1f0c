"""Keeps the topics `people`, `motion` and `routes` in step with a WHD's people."""

from itertools import takewhile

from townsfolk.protocols import streams
from townsfolk.protocols.connection import Connection
from townsfolk.protocols.messages import Welcome
from townsfolk.whd_client.people import Character, People
from townsfolk.whd_client.steps import Steps


class Broadcast:
    def __init__(self, connection: Connection, people: People, steps: Steps) -> None:
        self._connection = connection
        self._people = people
        self._steps = steps
        self._name = ""  # under which its motion is published

    def moved(self) -> None:
        motion = streams.Motion(time=self._steps.time, rows=self._people.motion_rows())
        self._connection.publish(streams.MOTION, {self._name: motion})

    def changed(self, person: Character) -> None:
        """Tell what a person is doing now, and their way as far as the next door."""
        entry = streams.Person(
            whd=self._name,
            id=self._people.id_of(person),
            scene=person.scene,
            body=person.outfit.name,
            height=round(person.outfit.height, 3),
            details=person.outfit.file is None,
            doing=person.doing,
        )
        self._connection.publish(streams.PEOPLE, {person.name: entry})
        if not person.ahead:
            self._connection.publish(streams.ROUTES, {}, remove=[person.name])
            return
        points = [
            self._people.position(person),
            *takewhile(lambda p: p.scene == person.scene, person.ahead),
        ]
        way = streams.Way(
            scene=person.scene,
            points=[(point.x, point.y, point.z) for point in points],
            levels=[point.level for point in points],
            goal=person.goal,
        )
        self._connection.publish(streams.ROUTES, {person.name: way})

    def removed(self, person: Character) -> None:
        for topic in (streams.PEOPLE, streams.ROUTES):
            self._connection.publish(topic, {}, remove=[person.name])
        self.moved()

    def everything(self, welcome: Welcome) -> None:
        """Tell it all to a broker that has just given this WHD a name."""
        self._name = welcome.client
        self.moved()
        for person in self._people:
            self.changed(person)
