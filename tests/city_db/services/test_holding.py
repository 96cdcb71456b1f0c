import math

import pytest

from support.editing import EditedTown, lat_lon
from townsfolk.protocols.connection import Connection
from townsfolk.protocols.serving import at_once
from townsfolk.whd_client.client import WhdClient


@pytest.fixture
def town():
    return EditedTown()


def test_people_of_two_whds_never_hold_the_same_bench(town):
    other = WhdClient(at_once)
    town.join(other.connection)
    town.do("add Ann at West Gate", "add Bob at West Gate", "add Cy at West Gate")
    assert len({person["whd"] for person in town.topic("people").values()}) == 2
    ends = [town.begin(f"reserve the nearest bench for {name}") for name in ("Ann", "Bob", "Cy")]
    town.simulate(0.1)
    assert sorted(end.status for [end] in ends) == ["done", "done", "failed"]
    assert town.scene.holders.keys() == {"bench 1", "bench 2"}
    assert len(set(town.scene.holders.values())) == 2


def test_the_service_for_sitting_down(town):
    town.do("add Ann at East Gate", "set actions of bench 2 to sit")
    words = ("reserve_nearest", "a seat", "for", "Ann", "from", *town.position("Ann"))
    id_, label, *walk_to, thing = town.wait(town.console.call(*words))
    assert (id_, label, walk_to) == ("bench 2", "the bench", ["Testville", 0, 35, 18, 0])
    assert (thing["kind"], thing["actions"], thing["at"]) == ("bench", ["sit"], [35, 19, 0])
    assert thing["heading"] == pytest.approx(-math.pi / 2)
    assert town.wait(town.console.call(*words))[0] == id_  # her own counts as free
    town.wait(town.console.call("release_held", id_, "for", "Ann", "in", "Testville"))
    assert town.scene.holders == {}
    town.do("reserve bench for Ann", "reserve Hall for Ann")
    town.wait(town.console.call("release_all", "Ann", "in", "Testville"))
    assert town.scene.holders == {}


def test_only_the_holder_releases_moves_turns_or_removes(town):
    other = town.join(Connection(kind="OTHER"))
    town.do("add object stall at West Gate")
    assert town.wait(other.order("reserve stall")).status == "done"
    changes = [f"move object stall to {lat_lon(20, 10)}", "turn object stall by 10"]
    for order in (*changes, "reserve stall", "release stall", "remove place stall", "undo"):
        assert other.name in town.refusal(order)
    for order in (*changes, "remove object stall"):
        assert town.wait(other.order(order)).status == "done"
    assert town.scene.holders == {}


def test_a_person_s_hold_is_released_for_them_or_by_whoever_made_it(town):
    other = town.join(Connection(kind="OTHER"))
    town.do("add Ann at West Gate", "add Bob at West Gate", "reserve Hall for Ann")
    assert "Ann holds Hall" in town.refusal("release Hall for Bob")
    assert "Ann holds Hall" in town.refusal("remove place Hall")
    assert "release Hall for Ann" in town.wait(other.order("release Hall")).text
    town.do("release Hall", "reserve Hall for Ann")
    assert town.wait(other.order("release Hall for Ann")).status == "done"
    assert "Nobody holds" in town.refusal("release Hall")


def test_a_holder_that_vanishes_loses_its_hold(town):
    town.do("add Ann at West Gate", "add Bob at West Gate")
    town.do("reserve Hall for Ann", "reserve East Gate for Bob")
    client = town.raw()
    client.send("order", id=1, body="reserve West Gate")
    assert len(town.topic("holders")) == 3
    client.leave()
    assert town.scene.holders == {"hall": "Ann", "east": "Bob"}
    town.do("remove Ann")
    town.simulate(0.1)
    assert town.scene.holders == {"east": "Bob"}
    town.whd.connection._link.close()
    town.settle()
    assert town.topic("holders") == town.scene.holders == {}
