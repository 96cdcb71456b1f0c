import math

import pytest
import shapely

from support.editing import KIOSK, EditedTown, lat_lon
from townsfolk.geometry.surface import NOWHERE


@pytest.fixture
def town():
    return EditedTown()


def is_walkable(town, x, y):
    return town.scene.city.surface.locate([(x, y)])[0] != NOWHERE


def test_someone_walks_round_an_object_that_is_put_in_their_way(town):
    town.do("add Ann at West Gate")
    ends, trail = town.begin("send Ann to East Gate"), []
    placed = town.begin(f"at 5s: add object stall at {lat_lon(20, 10)}")
    while not ends:
        town.simulate(0.1)
        trail.append(town.position("Ann")[2:4])
    assert [each.status for each in (*placed, *ends)] == ["done", "done"]
    stall = town.place(placed[0].data["id"]).shape
    assert stall.intersects(shapely.LineString([trail[0], trail[-1]]))
    assert stall.distance(shapely.LineString(trail)) > 0.2
    assert max(map(math.dist, trail, trail[1:])) < 0.5


def test_an_object_is_added_moved_turned_and_removed(town, tmp_path):
    (file := tmp_path / "kiosk.wrl").write_text(KIOSK)
    built = town.scene.city.model.mesh
    town.do(f"add object News Stand at {lat_lon(20, 3)} as {file}")
    kiosk = town.place("News Stand")
    assert kiosk.kinds == ("kiosk",)
    assert (kiosk.properties["object"], kiosk.properties["env"]) == (True, "square")
    assert kiosk.shape.bounds == pytest.approx((18.5, 2, 21.5, 4), abs=0.01)  # its back to the wall
    assert (kiosk.entries[0].x, kiosk.entries[0].y) == pytest.approx((20, 4.5), abs=0.01)
    assert not is_walkable(town, 20, 3)

    town.do(f"move object kiosk to {lat_lon(10, 10)}", "turn object News Stand by 90 degrees")
    assert town.place("News Stand").shape.bounds == pytest.approx((9, 8.5, 11, 11.5), abs=0.01)
    assert is_walkable(town, 20, 3)
    [shown] = town.topic("objects").values()
    assert [*shown["at"], shown["heading"]] == pytest.approx([10, 10, 0, 0], abs=0.01)
    facing = town.do("turn object News Stand towards West Gate").data["heading"]
    assert math.cos(facing) == pytest.approx(-1)

    town.do("remove object News Stand")
    assert town.topic("objects") == {}
    assert town.scene.city.model.mesh is built


def test_an_object_is_never_put_on_anybody(town):
    town.do(f"add Ann at {lat_lon(20, 10)}", "add Bob at West Gate")
    assert "Ann is in the way" in town.refusal(f"add object bench at {lat_lon(20, 10)}")
    stall = town.place(town.do("add object stall at West Gate").data["id"]).shape
    assert 0.5 < stall.distance(shapely.Point(1, 10)) < 3
    assert "Ann is in the way" in town.refusal(f"move object stall to {lat_lon(20.5, 10)}")
    middle = lat_lon(*stall.centroid.coords[0])
    town.do("remove Bob")
    assert "stall is in the way" in town.refusal(f"add object phone at {middle}")
    town.do("remove object stall", f"send Ann to {middle}")
    assert "Ann is in the way" in town.refusal("undo")


def test_a_barrier_across_a_lane_warns_of_what_it_cuts_off(town):
    town.do("add Ann at West Gate")
    added = town.do(f"add object barrier at {lat_lon(48, 10.2)}")  # it leaves 0.2 m on each side
    assert "Warning: this cuts off Hall." in added.text
    assert added.data["cut_off"] == ["Hall"]
    town.do("undo", "send Ann to Hall")


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("hello", "thing.wrl"),
        ("#VRML V2.0 utf8\nGroup {}", "no surfaces"),
        (KIOSK.replace("3 2 2", "3000 2000 2000"), "in metres"),
    ],
)
def test_a_file_that_is_no_object_is_refused(town, tmp_path, content, cause):
    (file := tmp_path / "thing.wrl").write_text(content)
    assert cause in town.refusal(f"add object Thing at West Gate as {file}")


def test_only_objects_move(town):
    assert "no object" in town.refusal("move object Hall to West Gate")
    assert "bench, phone, stall or barrier" in town.refusal("add object piano at West Gate")
