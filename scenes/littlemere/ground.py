"""The ground plan of Littlemere: streets, the square, the river, the railway and the park.

Metres east and north of the fountain.
"""

from collections.abc import Sequence

from shapely import LineString, Polygon

from townsfolk.scenes.littlemere.curves import XY, Curve, oval, rectangle
from townsfolk.scenes.littlemere.sheet import Sheet

SIDEWALK = 2.5  # m

HIGH_STREET = Curve((-175, -48), (-115, -33), (-50, -27), (50, -27), (115, -27), (175, -10))
STATION_ROAD = Curve((-175, 88), (-110, 100), (-40, 98), (50, 98), (120, 102), (175, 92))
WEAVERS_ROW = Curve((-175, -132), (-100, -124), (-20, -132), (70, -130), (175, -116))
CHURCH_STREET = Curve(HIGH_STREET.nearest(-62, -28), (-68, 25), STATION_ROAD.nearest(-60, 98))
CORN_STREET = Curve(HIGH_STREET.nearest(62, -27), (68, 30), STATION_ROAD.nearest(58, 98))
GARDEN_ROW = Curve(CORN_STREET.nearest(65, 26), (110, 26), (145, 32), (175, 44))
BRIDGE_STREET = Curve(CHURCH_STREET.at(0), (-60, -70), (-60, -74))
BRIDGE_FOOT = Curve((-60, -104), WEAVERS_ROW.nearest(-60, -128))
RIVER = Curve((-178, -98), (-120, -86), (-60, -89), (0, -94), (70, -90), (125, -78), (178, -76))
TOWPATH = Curve(
    BRIDGE_STREET.nearest(-60, -68), (-30, -79), (5, -82), (70, -79), (125, -66), (175, -64)
)
STATION_WALK = Curve((19, 24), (17, 55), (0, 76), STATION_ROAD.nearest(0, 98))

STREETS = (  # name, class, centre line, width of the carriageway in m
    ("High Street", "secondary", HIGH_STREET, 7),
    ("Station Road", "tertiary", STATION_ROAD, 6),
    ("Church Street", "residential", CHURCH_STREET, 6),
    ("Corn Street", "residential", CORN_STREET, 6),
    ("Garden Row", "residential", GARDEN_ROW, 5),
    ("Weavers' Row", "residential", WEAVERS_ROW, 5),
    ("Bridge Street", "residential", BRIDGE_STREET, 6),
    ("Bridge Street", "residential", BRIDGE_FOOT, 6),
)
SIGNALS = ((HIGH_STREET, -51, -28), (HIGH_STREET, -73, -29), (HIGH_STREET, 73, -27))
ZEBRAS = (
    (HIGH_STREET, 10, -27),
    (HIGH_STREET, -135, -38),
    (HIGH_STREET, 138, -20),
    (STATION_ROAD, 0, 98),
    (STATION_ROAD, -72, 98),
    (STATION_ROAD, 70, 99),
    (CHURCH_STREET, -65, 8),
    (CHURCH_STREET, -62, -18),
    (CHURCH_STREET, -61, 88),
    (CORN_STREET, 65, 12),
    (CORN_STREET, 65, 37),
    (CORN_STREET, 63, -17),
    (CORN_STREET, 59, 88),
    (GARDEN_ROW, 76, 26),
    (GARDEN_ROW, 132, 30),
    (BRIDGE_STREET, -61, -39),
    (WEAVERS_ROW, -50, -129),
    (WEAVERS_ROW, 42, -131),
)

SQUARE: list[XY] = [(-28, -22), (28, -22), (28, 24), (-28, 24)]
PARK: list[XY] = [(-170, -14), (-120, -10), (-71, -6), (-72.5, 30), (-69, 76), (-170, 68)]
POND: XY = (-122, 32)
PARK_LOOP = oval(POND, (32, 23), 24)


def draw_ground(sheet: Sheet) -> None:
    """Draw everything that is walked on, or round."""
    for draw in (_streets, _square, _river, _railway, _park):
        draw(sheet)


def _road(sheet: Sheet, points: Sequence[XY], metres: int, **tags: str) -> None:
    sheet.way(points, width=str(metres), sidewalk="both", sidewalk__width=str(SIDEWALK), **tags)
    sheet.take(LineString(points), metres / 2 + SIDEWALK)


def _path(sheet: Sheet, points: Sequence[XY], metres: int = 3, **tags: str) -> None:
    sheet.way(points, **{"highway": "footway", "width": str(metres), **tags})
    sheet.take(LineString(points), metres / 2)


def _streets(sheet: Sheet) -> None:
    for name, kind, street, width in STREETS:
        _road(sheet, street.points, width, highway=kind, name=name)
    for street, x, y in SIGNALS:
        sheet.node(street.nearest(x, y), highway="crossing", crossing="traffic_signals")
    for street, x, y in ZEBRAS:
        spot = street.nearest(x, y)
        sheet.node(spot, highway="crossing", crossing="marked", crossing__markings="zebra")


def _square(sheet: Sheet) -> None:
    sheet.area(
        SQUARE,
        highway="pedestrian",
        area="yes",
        place="square",
        name="Market Square",
        surface="sett",
        description="The heart of Littlemere. A market has been held here since 1284.",
    )
    sheet.take(Polygon(SQUARE))
    sheet.area(
        oval((0, 0), (3.5, 3.5)),
        amenity="fountain",
        natural="water",
        name="Heron Fountain",
        description="Fed by the spring that gave the town its mere.",
    )
    lanes = {
        "Butter Lane": [(-28, 8), CHURCH_STREET.nearest(-65, 8)],
        "Players' Lane": [(28, 12), CORN_STREET.nearest(65, 12)],
        "Station Walk": STATION_WALK.points,
    }
    for name, points in lanes.items():
        _path(sheet, points, 6, highway="pedestrian", name=name)
    _path(sheet, [CHURCH_STREET.nearest(-65, 45), (-33, 45), (-33, 49.5)], name="Church Path")
    _path(sheet, [(-33, 45), (-22, 38), (-22, 24)], name="Church Path")
    _path(sheet, [(10, -22), HIGH_STREET.nearest(10, -27)])


def _river(sheet: Sheet) -> None:
    stations = [RIVER.line.length * step / 30 for step in range(31)]
    banks = [RIVER.at(s, -6) for s in stations] + [RIVER.at(s, 6) for s in reversed(stations)]
    sheet.area(banks, natural="water", water="river", name="River Lull")
    sheet.take(Polygon(banks), 1)
    bridge = [BRIDGE_STREET.points[-1], BRIDGE_FOOT.points[0]]
    _road(sheet, bridge, 6, highway="residential", name="Old Bridge", bridge="yes", layer="1")
    _path(sheet, TOWPATH.points, name="Towpath")

    landing = TOWPATH.nearest(42, -80)
    _path(sheet, [landing, (42, -104)], name="Kissing Bridge", bridge="yes", layer="1")
    _path(sheet, [(42, -104), WEAVERS_ROW.nearest(42, -131)])

    top, foot = (10, -62), (10, -70)
    _path(sheet, [HIGH_STREET.nearest(10, -27), (10, -56), top], name="Ferry Lane")
    _path(sheet, [top, foot], highway="steps", name="Ferry Steps", step_count="14", incline="down")
    _path(sheet, [foot, TOWPATH.nearest(10, -82)], name="Ferry Lane")
    ramp = Curve((10, -56), (40, -58), (62, -66), TOWPATH.nearest(66, -79))
    _path(sheet, ramp.points, name="Ferry Ramp", wheelchair="yes")


def _railway(sheet: Sheet) -> None:
    track = [(-178.0, 137.0), (178.0, 137.0)]
    sheet.way(track, railway="rail", name="Lull Valley Line")
    sheet.take(LineString(track), 4)
    platform = rectangle((-45, 129), (45, 129), 5)
    sheet.area(platform, railway="platform", public_transport="platform", area="yes", ref="1")
    forecourt = rectangle((-26, 103), (26, 103), 13)
    sheet.area(forecourt, highway="pedestrian", area="yes", name="Railway Yard")
    sheet.take(Polygon(platform))
    sheet.take(Polygon(forecourt))
    _path(sheet, [STATION_ROAD.nearest(0, 98), (0, 103)])
    _path(sheet, [(22, 116), (22, 129)])


def _park(sheet: Sheet) -> None:
    sheet.area(
        PARK,
        leisure="park",
        name="Park",
        opening_hours="24/7",
        description="Lawns and old limes round the little mere that the town is named after.",
    )
    pond = Curve((-122, 19), (-100, 20), (-100, 40), (-118, 40), (-140, 52), (-146, 22), (-122, 19))
    sheet.area(pond.points[:-1], natural="water", water="pond", name="The Mere")
    sheet.take(Polygon(pond.points), 1)
    _path(sheet, [*PARK_LOOP, PARK_LOOP[0]], name="Mere Walk", surface="gravel")
    for path in (
        Curve(CHURCH_STREET.nearest(-65, 8), (-84, 8), PARK_LOOP[22]),
        Curve(PARK_LOOP[5], (-108, 72), STATION_ROAD.nearest(-112, 98)),
        Curve(PARK_LOOP[16], (-140, -10), HIGH_STREET.nearest(-135, -38)),
    ):
        _path(sheet, path.points, surface="gravel")
