"""Littlemere, whole: ground, buildings, names, street furniture and trees."""

from random import Random

from shapely import Point

from townsfolk.geometry.frames import Origin
from townsfolk.scenes.littlemere import ground
from townsfolk.scenes.littlemere.buildings import PARK, TOWN, draw_buildings
from townsfolk.scenes.littlemere.curves import LEFT, RIGHT, XY, oval
from townsfolk.scenes.littlemere.sheet import Sheet

FOUNTAIN = Origin(longitude=-1.62, latitude=52.02)  # open country; the town is made up
QUARTERS = {"Old Town": (-10, 30), "Playhouse Quarter": (120, 65), "Riverside": (45, -70)}
BUS_STOPS = (
    ("Market Cross", ground.HIGH_STREET, (-12, -40)),
    ("Park Gate", ground.HIGH_STREET, (-118, -20)),
    ("East End", ground.HIGH_STREET, (128, -10)),
    ("Railway Arms", ground.STATION_ROAD, (34, 110)),
)


def draw_town() -> Sheet:
    """Draw the town. It comes out the same each time."""
    sheet, random = Sheet(FOUNTAIN), Random(1284)
    sheet.node((0, 8), place="town", name="Littlemere")
    for name, spot in QUARTERS.items():
        sheet.node(spot, place="quarter", name=name)
    ground.draw_ground(sheet)
    draw_buildings(sheet, random)
    _furniture(sheet)
    _lamps(sheet)
    _trees(sheet, random)
    return sheet


def _furniture(sheet: Sheet) -> None:
    spot: XY
    for name, street, spot in BUS_STOPS:
        sheet.node(ground.sidewalk(street, *spot), highway="bus_stop", name=name)
    benches = [
        *oval((0, 0), (11, 11), 8)[1::2],
        *oval(ground.POND, (33.9, 24.9), 12)[::2],
        *ground.TOWPATH.every(50, -1.9),
        (-12, 113),
        (12, 113),
    ]
    for spot in benches:
        sheet.node(spot, amenity="bench")
        sheet.take(Point(spot), 1)
    for spot in ((-25, -18), (-23, 106), ground.WEAVERS_ROW.beside((30, -120), 4.6)):
        sheet.node(spot, amenity="telephone")
    sheet.node((25, -18), amenity="post_box")


def _lamps(sheet: Sheet) -> None:
    spots = [*oval((0, 0), (17, 17), 4), *ground.TOWPATH.every(40, 1.9)]
    for _, _, street, width in ground.STREETS:
        others = [other.line for _, _, other, _ in ground.STREETS if other is not street]
        spots += [
            spot
            for spot in street.every(28, width / 2 + ground.SIDEWALK - 0.3)
            if all(line.distance(Point(spot)) > 8 for line in others)
        ]
    for spot in spots:
        sheet.node(spot, highway="street_lamp")


def _trees(sheet: Sheet, random: Random) -> None:
    spot: XY
    for spot in ((-21, 17), (-21, -4), (21, 3), (21, -13), (-14, -17), (-22, 112), (16, 107)):
        sheet.node(spot, natural="tree", height="8")
    spots: list[XY] = [*ground.RIVER.every(13, -9.5), *ground.RIVER.every(17, 9)]
    for _, _, street, width in ground.STREETS:
        for side in (LEFT, RIGHT):
            spots += street.every(11, side * (width / 2 + ground.SIDEWALK + 2))
    for area, tries in ((PARK, 90), (TOWN, 330)):
        west, south, east, north = area.bounds
        spots += [(random.uniform(west, east), random.uniform(south, north)) for _ in range(tries)]
    for spot in spots:
        if sheet.is_free(Point(spot), 1.8):
            sheet.node(spot, natural="tree", height=str(random.choice((6, 7, 8, 10, 12))))
            sheet.take(Point(spot), 4.5)
