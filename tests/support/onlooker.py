"""Watches people through the broker's topics, as the page does."""

import numpy as np

from townsfolk.protocols import streams
from townsfolk.protocols.connection import Connection
from townsfolk.protocols.files import PROTOCOL, NamedFiles
from townsfolk.protocols.serving import at_once
from townsfolk.whd_client.animation import Pose
from townsfolk.whd_client.client import WhdClient


class Onlooker:
    """Sees the whole of a `Town` from near by, and gives orders that may name files."""

    def __init__(self, town, reach=1e4):
        self.town, self.poses, self._files = town, {}, NamedFiles()
        self.whds = [town.whd]
        self.connection = town.join(
            Connection(kind="VIEWER", protocol=PROTOCOL, handlers=self._files.handlers)
        )
        self.connection.subscribe(
            streams.POSES, lambda frame: streams.follow(self.poses, frame, streams.Pose)
        )
        watch = streams.Watch(scene=town.city.model.scene, at=(0, 0, 500), reach=reach)
        self.connection.publish(streams.WATCHING, {self.connection.name: watch})
        town.settle()

    def add_whd(self):
        self.whds.append(WhdClient(at_once))
        self.town.join(self.whds[-1].connection)
        return self.whds[-1]

    def order(self, text):
        with self._files.named_in([text]):
            return self.town.wait(self.connection.order(text))

    def done(self, *orders):
        for text in orders:
            ended = self.order(text)
            assert ended.status == "done", f"{text}: {ended.text}"
        return ended

    def film(self, text, *joints, name="James"):
        """Give an order. Returns its end, and where the joints were in each pose until then."""
        ends, frames = [], []
        with self._files.named_in([text]):
            self.connection.order(text).addCallback(ends.append)
            while not ends:
                self.town.simulate(0.1)
                if name in self.poses:
                    frames.append([self.joint(joint, name) for joint in joints])
        return ends[0], np.array(frames).reshape(-1, len(joints), 3).swapaxes(0, 1)

    def person(self, name="James"):
        people = next(whd.people for whd in self.whds if name in whd.people)
        return people, people[name]

    def situation(self, name="James"):
        people, person = self.person(name)
        return people.situation(person)

    def joint(self, joint, name="James"):
        """Where a joint is in the streamed pose: x to the left, y up and z ahead."""
        return self._placed(joint, name)[0]

    def rotation(self, joint, name="James"):
        return self._placed(joint, name)[1]

    def _placed(self, joint, name):
        self.town.settle()
        skeleton = self.person(name)[1].hac.skeleton
        placed = skeleton.place(Pose(*self.poses[name].arrays()))
        return [each[skeleton.index[joint]] for each in placed]
