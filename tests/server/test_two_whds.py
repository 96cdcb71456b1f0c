from pytest_twisted import ensureDeferred
from twisted.internet.defer import gatherResults

from support.switchboard import demo_city
from townsfolk.city_db.client import CityClient, warm_up
from townsfolk.city_db.services.atlas import Scene
from townsfolk.protocols.connection import Connection
from townsfolk.protocols.serving import at_once
from townsfolk.whd_client.client import WhdClient


@ensureDeferred
async def test_each_order_reaches_its_persons_owner(network):
    warm_up(demo_city())
    whds = [WhdClient(at_once), WhdClient(at_once)]
    for client in (*whds, CityClient([Scene(city=demo_city())], at_once)):
        await network.join(client.connection)
    console = await network.join(Connection(kind="CONSOLE"))
    goals = {"Ann": "Theatre", "Bob": "Station", "Cy": "Park", "Di": "Supermarket"}
    for name in goals:
        await console.order(f"add {name} anywhere")
    owners = {person.name: whd for whd in whds for person in whd.people}
    assert [len(list(whd.people)) for whd in whds] == [2, 2]
    assert "already" in (await console.order("add ann anywhere")).text

    await console.order("lock-step")
    ends = await gatherResults([console.order(f"send {n} to {goal}") for n, goal in goals.items()])
    assert [end.data["place"] for end in ends] == list(goals.values())
    for name, goal in goals.items():
        people = owners[name].people
        assert people.position(people[name]) == demo_city().find(goal).position

    await network.hang_up(owners["Ann"].connection)
    assert "no person called" in (await console.order("stop Ann")).text
    assert (await console.order("stop Bob")).status == "done"
