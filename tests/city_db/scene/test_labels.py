import pytest

from townsfolk.city_db.generic_model import urban_model
from townsfolk.city_db.scene.labels import Labels, Role


@pytest.mark.parametrize(
    ("written", "role", "kind", "name"),
    [
        ("Room_Box_office", Role.ENV, "room", "Box office"),
        ("room: Café d'Été", Role.ENV, "room", "Café d'Été"),
        ("ROOM-東館", Role.ENV, "room", "東館"),
        ("RoomBlue", Role.ENV, "room", "Blue"),
        ("Room_101", Role.ENV, "room", "Room 101"),
        ("OB_Stairs_Main_001", Role.ENV, "steps", "Main"),
        ("Door_Exit_TRANSFORM", Role.ENV, "door", "Exit"),
        ("LivingRoom", Role.ENV, "room", "LivingRoom"),
        ("Entrance", Role.ENV, "door", "Entrance"),
        ("Chair.004", Role.OBJECT, "seat", ""),
        ("Place_Lookout", Role.PLACE, "place", "Lookout"),
        ("Roomba", Role.NONE, "", "Roomba"),
        ("OB_Tower_001", Role.NONE, "", "Tower 001"),
        ("ME_Room", Role.NONE, "", ""),
        ("Object_12", Role.NONE, "", ""),
        ("Object_Piano", Role.OBJECT, "object", "Piano"),
        ("Cube.003", Role.NONE, "", ""),
    ],
)
def test_names_are_read(written, role, kind, name):
    label = Labels(urban_model()).read(written, {})
    assert (label.role, label.kind, label.name) == (role, kind, name)


def test_properties_win_over_the_name():
    label = Labels(urban_model()).read("Room_A", {"kind": "Corridor", "name": "St. Mary's way"})
    assert (label.kind, label.name) == ("corridor", "St. Mary's way")
