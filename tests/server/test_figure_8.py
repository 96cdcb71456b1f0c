"""The paper's figure 8: two WHDs and two databases on one broker, over real sockets."""

from pytest_twisted import ensureDeferred
from twisted.internet.defer import gatherResults

from townsfolk.cities import open_scenes
from townsfolk.city_db.client import CityClient, warm_up
from townsfolk.protocols.connection import Connection
from townsfolk.protocols.serving import at_once
from townsfolk.whd_client.client import WhdClient


@ensureDeferred
async def test_people_of_two_whds_pass_each_other_between_two_databases(network):
    town, interior = open_scenes(None)
    warm_up(town.city)
    whds = [WhdClient(at_once), WhdClient(at_once)]
    for client in (CityClient([interior], at_once), *whds, CityClient([town], at_once)):
        await network.join(client.connection)
    console = await network.join(Connection(kind="CONSOLE"))
    for order in ("add James anywhere", "add Ann at Stage", "lock-step"):
        assert (await console.order(order)).status == "done"
    assert [[person.name for person in whd.people] for whd in whds] == [["James"], ["Ann"]]

    walks = [console.order('send James to "Stage"'), console.order("send Ann to Station")]
    assert [walk.status for walk in await gatherResults(walks)] == ["done", "done"]
    james, ann = [(await console.order(f"where is {name}")).data for name in ("James", "Ann")]
    assert (james["scene"], james["envs"][0]["name"]) == ("Theatre interior", "Stage")
    assert ann["scene"] == "Littlemere"
