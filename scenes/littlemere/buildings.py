"""The buildings of Littlemere: its landmarks first, then rows of houses wherever there is room."""

from random import Random

from shapely import Polygon, box

from townsfolk.scenes.littlemere import ground
from townsfolk.scenes.littlemere.curves import LEFT, RIGHT, XY, Curve, between, rectangle
from townsfolk.scenes.littlemere.sheet import Sheet, Tags

TOWN = box(-176, -152, 176, 132)
PARK = Polygon(ground.PARK)
SQUARE = Polygon(ground.SQUARE)
WALLS = ("#f2e3c6", "#e8b98f", "#c9785b", "#f4efe6", "#b9cdb4", "#a9c1d4", "#e9c46a", "#dba9a0")
ROOFS = ("#a8503a", "#b9654a", "#8c4434", "#5d6470", "#77594a")
SET_APART = ("Theatre", "Bell Tower")  # no house stands in the way of these
ROOF_SHAPES = ("gabled", "gabled", "gabled", "hipped")

# fmt: off
LANDMARKS: tuple[tuple[list[XY], str, Tags], ...] = (  # outline, "height roof walls tiles", tags
    (ground.GARDEN_ROW.plot_at((116, 40), (26, 28), 5.3), "16 hipped #b5484a #4f7f72", {
        "name": "Theatre", "amenity": "theatre", "opening_hours": "Mo-Su 10:00-23:00",
        "description": "A playhouse of 1887 with 320 red velvet seats and one rumoured ghost."}),
    (rectangle((-18, 116), (18, 116), 12), "10 hipped #c9785b #5d6470", {
        "name": "Station", "building": "train_station", "railway": "station",
        "public_transport": "station", "opening_hours": "Mo-Su 05:00-24:00",
        "description": "Trains leave for the coast twice an hour."}),
    (ground.HIGH_STREET.plot_at((112, -40), (32, 20), 7), "6 flat #e6e1d3 #8a8f94", {
        "name": "Supermarket", "building": "retail", "shop": "supermarket",
        "opening_hours": "Mo-Sa 07:00-22:00; Su 10:00-16:00",
        "description": "Groceries, fresh bread, and cheese from the valley."}),
    (rectangle((-16, 24), (12, 24), 16), "17 hipped #ead7ae #4f7f72", {
        "name": "Town Hall", "amenity": "townhall", "opening_hours": "Mo-Fr 09:00-17:00",
        "description": "Built by the wool merchants in 1702. Its clock runs two minutes late."}),
    (rectangle((-54, 60), (-54, 52), 8), "30 pyramidal #cfc6b4 #5d6470", {
        "name": "Bell Tower", "building": "tower", "man_made": "tower", "roof__height": "11",
        "description": "The oldest stones in town, and a peal of six bells."}),
    (rectangle((-46, 49.5), (-20, 49.5), 13), "15 gabled #cfc6b4 #5d6470", {
        "name": "St Anne's Church", "building": "church", "amenity": "place_of_worship",
        "religion": "christian", "opening_hours": "Mo-Su 08:00-18:00", "roof__height": "6",
        "description": "A wool church of the fifteenth century, with angels in its roof."}),
    (rectangle((-28, -20), (-28, 3), 16), "13 gabled #d8a070 #8c4434", {
        "name": "Museum", "tourism": "museum", "opening_hours": "Tu-Su 10:00-17:00",
        "description": "Looms, ferry boats and a Roman sandal, in the old Corn Exchange."}),
    (rectangle((28, 7), (28, -9), 14), "12 hipped #a9c1d4 #5d6470", {
        "name": "Library", "amenity": "library", "opening_hours": "Mo-Sa 09:00-19:00",
        "description": "Twenty thousand books and a reading room that overlooks the square."}),
    (rectangle((28, -9), (28, -20), 12), "9 gabled #e9c46a #a8503a", {
        "name": "Café Heron", "amenity": "cafe", "opening_hours": "Mo-Su 07:30-18:00",
        "description": "Coffee and plum cake beside the fountain."}),
    (rectangle((-28, 13), (-28, 25), 12), "10 gabled #dba9a0 #8c4434", {
        "name": "The Crusty Loaf", "shop": "bakery", "opening_hours": "Mo-Sa 06:30-15:00"}),
    (rectangle((28, 26), (28, 17), 12), "10 gabled #b9cdb4 #a8503a", {
        "name": "Pharmacy", "amenity": "pharmacy", "opening_hours": "Mo-Sa 08:30-18:30"}),
    (ground.TOWPATH.plot_at((-18, -70), (13, 9), 2.5), "7 gabled #f4efe6 #77594a", {
        "name": "Boathouse Café", "amenity": "cafe", "opening_hours": "Mo-Su 09:00-20:00",
        "description": "Tea and ices where the ferry used to land."}),
    (ground.HIGH_STREET.plot_at((-30, -40), (16, 12), 6.5), "11 gabled #f4efe6 #77594a", {
        "name": "The Jolly Weaver", "amenity": "pub", "opening_hours": "Mo-Su 12:00-23:00"}),
    (ground.STATION_ROAD.plot_at((115, 110), (36, 14), 7), "10 hipped #c9785b #5d6470", {
        "name": "School", "building": "school", "amenity": "school",
        "opening_hours": "Mo-Fr 08:00-16:00", "description": "Six classes and a bell."}),
    (ground.STATION_ROAD.plot_at((-135, 110), (20, 14), 7), "8 gabled #b8432f #5d6470", {
        "name": "North Fire Station", "amenity": "fire_station", "opening_hours": "24/7"}),
    (ground.WEAVERS_ROW.plot_at((110, -115), (20, 14), 6), "8 gabled #b8432f #5d6470", {
        "name": "South Fire Station", "amenity": "fire_station", "opening_hours": "24/7"}),
    (ground.HIGH_STREET.plot_at((-95, -45), (18, 13), 6.5), "10 hipped #8fa6c4 #5d6470", {
        "name": "Police Station", "amenity": "police", "opening_hours": "24/7"}),
    (ground.CORN_STREET.plot_at((50, 62), (20, 14), 6), "9 hipped #f4efe6 #4f7f72", {
        "name": "Clinic", "amenity": "clinic", "opening_hours": "Mo-Fr 08:00-18:00"}),
)
# fmt: on


def draw_buildings(sheet: Sheet, random: Random) -> None:
    """Draw the landmarks, and houses along every street."""
    for outline, looks, tags in LANDMARKS:
        _landmark(sheet, outline, looks, tags)
    for name, _, street, width in ground.STREETS:
        for side in (LEFT, RIGHT):
            _terrace(sheet, random, name, street, side, width / 2 + ground.SIDEWALK + 0.3)
    for side in (LEFT, RIGHT):
        _terrace(sheet, random, "Station Walk", ground.STATION_WALK, side, 3.3)


def _landmark(sheet: Sheet, outline: list[XY], looks: str, tags: Tags) -> None:
    keys = ("height", "roof__shape", "building__colour", "roof__colour")
    door = sheet.node(between(outline[0], outline[1]), entrance="main")
    looks_tags = dict(zip(keys, looks.split(), strict=True))
    sheet.area([outline[0], door, *outline[1:]], **{"building": "yes", **looks_tags, **tags})
    sheet.take(Polygon(outline), 6 if tags["name"] in SET_APART else 0.5)


def _terrace(
    sheet: Sheet, random: Random, name: str, street: Curve, side: int, setback: float
) -> None:
    """Line one side of a street with houses, wall to wall but for a gap now and then."""
    houses: list[Polygon] = []
    along = 0.0
    while along < street.line.length - 10:
        size = random.choice((7, 8, 9, 10)), random.choice((9, 10, 11))
        outline = street.plot(along, side, size, setback)
        house = Polygon(outline)
        if not (TOWN.contains(house) and sheet.is_free(house)) or PARK.intersects(house):
            along += 1
            continue
        number = 2 * len(houses) + (1 if side == LEFT else 2)
        tags = _house_looks(random, central=house.distance(SQUARE) < 55)
        sheet.area(
            outline, building="house", addr__street=name, addr__housenumber=str(number), **tags
        )
        houses.append(house)
        along += size[0] + random.choice((0, 0, 0, 0, 4))
    for house in houses:
        sheet.take(house, 0.5)


def _house_looks(random: Random, *, central: bool) -> Tags:
    storeys = random.choice((2, 3, 3, 4) if central else (1, 2, 2, 2, 3))
    return {
        "building__levels": str(storeys),
        "height": f"{storeys * 2.8 + random.choice((2.6, 3.0, 3.6)):.1f}",
        "building__colour": random.choice(WALLS),
        "roof__shape": random.choice(ROOF_SHAPES),
        "roof__colour": random.choice(ROOFS),
    }
