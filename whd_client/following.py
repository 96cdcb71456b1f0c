"""Keeps one person a little behind another."""

import math

from townsfolk.geometry.position import Position
from townsfolk.protocols.errors import TownsfolkError
from townsfolk.protocols.serving import Job
from townsfolk.whd_client.company import Company
from townsfolk.whd_client.driving import SPEEDS
from townsfolk.whd_client.people import Character, length_of
from townsfolk.whd_client.pursuits import Report

DISTANCE = 1.5  # m kept along the way
CLOSE = 4.0  # m along the way within which the follower has caught up
_RESTLESS = 0.6  # m that someone who stands lets the other gain before setting off
_HURRY = 1.25  # times the faster one's speed, with which the gap is closed
_GLANCES = (0.3, 3.0)  # s between two plans, from near by and from afar


async def follow(
    company: Company, job: Job, person: Character, leader: str, report: Report
) -> None:
    """Go on until cancelled, or until the leader has left. It reports on first catching up."""
    people, walks = company.people, company.walks
    company.pursuits.describe(person, f"following {leader}")
    planned: Position | None = None
    while other := company.neighbours.sight(leader):
        gap = 0.0
        if person.ahead or other.position != planned:
            planned = other.position
            way = await walks.way_to(job, person, planned)
            gap = length_of(way)
            if gap > DISTANCE + (0 if person.ahead else _RESTLESS):
                pace = min(
                    _HURRY * max(other.situation.speed, people.free_speed(person)), SPEEDS[1]
                )
                walks.steer(person, _short_of(way, DISTANCE), leader, pace)
            elif person.ahead:
                walks.stop(person, None)
        if gap <= CLOSE:
            report(
                (f"{person.name} is following {leader}.", {"name": person.name, "leader": leader})
            )
        job.start(limit=60 + 3 * people.seconds_to_go(person))
        await company.steps.wait(min(max(gap / 20, _GLANCES[0]), _GLANCES[1]))
    raise TownsfolkError(f"{leader} has left, so {person.name} cannot follow.")


def _short_of(way: list[Position], metres: float) -> list[Position]:
    """A way without its last metres."""
    way = list(way)
    while len(way) > 1:
        end, before = way.pop(), way[-1]
        stretch = math.dist(before[2:], end[2:]) if before.scene == end.scene else 0.0
        if stretch > metres:
            x, y, z = (
                b + (a - b) * metres / stretch for a, b in zip(before[2:], end[2:], strict=True)
            )
            return [*way, before._replace(x=x, y=y, z=z)]
        metres -= stretch
    return way
