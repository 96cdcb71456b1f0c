"""Section 4 of the paper, over real sockets."""

import re

from pytest_twisted import ensureDeferred

from support.needs import shared
from support.sockets import until
from townsfolk.protocols.connection import Connection
from townsfolk.protocols.messages import Joined, Left


def offering(kind, *services):
    protocol = " ".join(f"Service: MSG_BUFFER {service}" for service in services)
    handlers = dict.fromkeys(services, lambda job: [f"{job.request.service} of {kind}"])
    return Connection(kind=kind, protocol=protocol, handlers=handlers)


async def services_seen_by(client):
    listing = await client.order("list services")
    return {s["name"] for s in listing.data["services"] if s["clients"] != ["server-1"]}


@ensureDeferred
async def test_figure_9_a_third_client_joins_and_its_service_becomes_usable(network):
    one = await network.join(offering("one", "A", "B"))
    two = await network.join(offering("two", "C", "D"))
    assert await one.call("C") == ["C of two"]
    assert await services_seen_by(two) == set("ABCD")

    news = []
    for client in (one, two):
        client.listen(Joined, news.append)
        client.listen(Left, news.append)
    three = await network.join(offering("three", "E"))
    await until(lambda: len(news) == 2)
    assert [(each.client, each.services) for each in news] == [("three-1", ["E"])] * 2
    assert await services_seen_by(one) == await services_seen_by(three) == set("ABCDE")
    assert await one.call("E") == await two.call("E") == ["E of three"]
    assert await three.call("A") == ["A of one"]

    await network.hang_up(three)
    await until(lambda: len(news) == 4)
    assert isinstance(news[-1], Left)
    assert await services_seen_by(one) == set("ABCD")


ANSWERS = """
Stimulus: MSG_BUFFER coord >$Of is >x >y >z
Reaction: SERVER UPDATE (Coord for <$Of) <x <y <z
EndReact.
Stimulus: MSG_BUFFER path >$Of is >$Way
Reaction: SERVER UPDATE (Path for <$Of) <$Way
EndReact.
"""


@ensureDeferred
async def test_the_papers_own_protocol_drives_two_stand_ins(network):
    paper = shared("papers/city-whd-server.txt").read_text()
    printed = re.search(r"Stimulus: MSG_BUFFER.*?EndReact\.", paper, re.DOTALL)[0]
    protocol = printed.replace("\\$", "$").replace("VHD", "WHD")
    heard = []

    def stand_in(kind, protocol, answers):
        def hear(job):
            heard.append((kind, " ".join(map(str, job.request.words))))
            if answer := answers.get(job.request.words[0]):
                connection.emit(answer, run=job.request.run)

        connection = Connection(kind=kind, protocol=protocol, handlers={"": hear})
        return connection

    whd = stand_in("WHD", protocol + ANSWERS, {"where_is": "coord James is 1 2 0"})
    answers = {"where_coord": "coord Theatre is 7.5 8 0", "compute": "path James is left, right"}
    await network.join(whd)
    await network.join(stand_in("DATABASE", ANSWERS, answers))

    assert (await whd.order("SEND James to Theatre")).status == "done"
    assert set(heard[:2]) == {("WHD", "where_is James"), ("DATABASE", "where_coord Theatre")}
    assert heard[2:] == [
        ("DATABASE", "compute path for James from 1 2 0 to 7.5 8 0"),
        ("WHD", "apply left, right to James"),
    ]
