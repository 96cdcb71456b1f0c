"""The plan: a foyer in the south, raked seats in the middle, the stage in the north.

The outer walls are seen from inside only and there is no ceiling, so that a camera can look in.
"""

import math

from townsfolk.scenes.theatre.joinery import (
    Look,
    Span,
    ball,
    box,
    flooring,
    group,
    panel,
    post,
    sheet,
)

WEST, EAST = -9.0, 9.0  # m
FOYER, RAKE, STAGE, BACK = 7.0, 9.4, 22.0, 28.0  # m north of the entrance
ROWS, SEATS_A_SIDE = "FEDCBA", 8
ROW_DEPTH, ROW_DROP, SEAT_WIDTH = 1.5, 0.15, 0.62  # m
AISLE, STALLS = 1.0, 6.0  # m from the middle to the first seat, and to the last
FRONT, PIT = RAKE + len(ROWS) * ROW_DEPTH, -len(ROWS) * ROW_DROP
BASE, TOP = PIT - 0.3, 5.2  # m

CREAM, PLUM, NIGHT = Look("ead9b8"), Look("7a3448"), Look("27386b")
RED, CARPET, WINE = Look("b3262e"), Look("9c2f35"), Look("6e2430")
GOLD, OAK, WALNUT = Look("d9ab4a"), Look("b9864f"), Look("5c3a26")
STONE, LEAF, LAMP = Look("8f8a82"), Look("4f8a4b"), Look("fff3cf")
_LIGHT, _DARK = " ".join(["e6ddcb"] * 8), " ".join(["b9ab96"] * 8)
TILES = Look("/".join([f"{_LIGHT} {_DARK}"] * 8 + [f"{_DARK} {_LIGHT}"] * 8), 2.0)
BOARDS = Look(" ".join(f"{tone} " * 7 + "8a6238" for tone in ("c9975c", "bd8a50", "d1a168")), 0.9)


def draw() -> str:
    building = group("Building", *_shell(), *_foyer(), *_auditorium(), *_stage())
    return (
        "#VRML V2.0 utf8\n# Written by `python -m townsfolk.scenes.theatre`.\n"
        'WorldInfo { title "Theatre interior" }\n'
        f"Viewpoint {{ position 0 1.6 -1 }}\n{building}\n"
    )


def _shell() -> list[str]:
    sides = [
        (CREAM, (WEST, 0), (WEST, FOYER)),
        (PLUM, (WEST, FOYER), (WEST, BACK)),
        (NIGHT, (WEST, BACK), (EAST, BACK)),
        (PLUM, (EAST, BACK), (EAST, FOYER)),
        (CREAM, (EAST, FOYER), (EAST, 0)),
    ]
    nodes = [panel(look, left, right, (0, TOP)) for look, left, right in sides]
    nodes.append(box(STONE, (WEST, EAST), (BACK, BACK + 0.3), (BASE, 0.9)))
    for way in (-1, 1):
        nodes.append(box(WALNUT, _mirrored((EAST - 0.04, EAST + 0.3), way), (0, BACK), (BASE, 0.9)))
        nodes.append(box(CREAM, _mirrored((1.2, EAST + 0.3), way), (-0.3, 0), (BASE, 0.9)))
        for y in (10.5, 14.5, 18.5):  # pilasters
            ends = [(way * (EAST - 0.02), y + way * side) for side in (0.35, -0.35)]
            nodes.append(panel(GOLD, ends[0], ends[1], (0.9, TOP)))
    porch = box(STONE, (-1.2, 1.2), (-0.45, 0), (BASE, -0.01))
    return [*nodes, porch, *_doorway("Entrance", 0, -0.15, 1.2)]


def _doorway(name: str, x: float, y: float, half: float) -> list[str]:
    depth = (y - 0.2, y + 0.2)
    frame = [box(GOLD, (at - 0.08, at + 0.08), depth, (0, 2.5)) for at in (x - half, x + half)]
    frame.append(box(GOLD, (x - half - 0.08, x + half + 0.08), depth, (2.5, 2.7)))
    return [*frame, group(f"Door_{name}", box(OAK, (x - half, x + half), depth, (0, 0.01)))]


def _foyer() -> list[str]:
    floor = group(
        "Room_Foyer",
        flooring(TILES, (WEST, EAST), (0, FOYER), (0, 0)),
        flooring(CARPET, (-AISLE, AISLE), (0, FOYER), (0.001, 0.001)),
        _bench(3.6, 6.4, 0),
        _bench(-3.6, 6.4, 0),
        _bench(5.0, 0.5, math.pi),
        *(_plant(x, y) for x, y in ((-2.0, 0.6), (2.0, 0.6), (8.3, 0.7), (-5.6, 6.4), (5.6, 6.4))),
    )
    office = group(
        "Room_Box_office",
        flooring(BOARDS, (WEST, -5.0), (0, 3.6), (0.001, 0.001)),
        group(
            "Counter_Ticket_counter",
            box(WALNUT, (-1.2, 1.2), (-0.3, 0.3), (0, 1.0)),
            box(GOLD, (-1.25, 1.25), (-0.35, 0.35), (1.0, 1.06)),
            ball(LAMP, (-0.9, 0, 1.22), 0.16),
            at=(-7.0, 1.3, 0),
            turn=math.pi / 2,
        ),
    )
    wall = (FOYER - 0.1, FOYER + 0.1)
    nodes = [floor, office, *_doorway("Stalls_door", 0, FOYER, 1.1)]
    for way, side in ((-1, "West"), (1, "East")):
        nodes += [box(CREAM, _mirrored(x, way), wall, (0, 2.7)) for x in ((1.1, 6.7), (8.3, EAST))]
        nodes += _doorway(f"{side}_door", way * 7.5, FOYER, 0.8)
        for x, look in ((2.4, NIGHT), (3.6, RED), (4.8, LEAF)):  # playbills
            span = _mirrored((x - 0.4, x + 0.4), way)
            nodes.append(box(look, span, (FOYER - 0.12, FOYER - 0.1), (1.2, 2.3)))
    return nodes


def _bench(x: float, y: float, turn: float) -> str:
    legs = [box(WALNUT, (at - 0.05, at + 0.05), (-0.22, 0.22), (0, 0.35)) for at in (-0.8, 0.8)]
    cushion = box(RED, (-0.9, 0.9), (-0.25, 0.25), (0.35, 0.46))
    return group("Bench", *legs, cushion, at=(x, y, 0), turn=turn)


def _plant(x: float, y: float) -> str:
    crown = ball(LEAF, (0, 0, 0.85), 0.38), ball(LEAF, (0.05, 0, 1.3), 0.26)
    return group("Plant", post(GOLD, 0, 0, (0, 0.5), 0.22), *crown, at=(x, y, 0))


def _auditorium() -> list[str]:
    floors = [
        box(WINE, (WEST, EAST), (FOYER, RAKE), (BASE, 0)),
        box(WINE, (WEST, STALLS), (FRONT, STAGE), (BASE, PIT)),
    ]
    treads: list[str] = []
    seats: list[str] = []
    for number, row in enumerate(ROWS):
        y, z = RAKE + number * ROW_DEPTH, -(number + 1) * ROW_DROP
        depth = (y, y + ROW_DEPTH)
        treads.append(box(CARPET, (-AISLE, AISLE), depth, (BASE, z)))
        treads.append(box(GOLD, (-AISLE, AISLE), (y - 0.06, y + 0.005), (z, z + ROW_DROP + 0.001)))
        floors += [box(WINE, _mirrored((AISLE, STALLS), way), depth, (BASE, z)) for way in (-1, 1)]
        for seat, place in enumerate([*range(-SEATS_A_SIDE, 0), *range(1, SEATS_A_SIDE + 1)], 1):
            x = math.copysign(AISLE + (abs(place) - 0.5) * SEAT_WIDTH, place)
            form = "USE Mesh" if seats else _seat()
            seats.append(group(f"Seat_{row}{seat}", form, at=(x, y + 0.3, z), turn=math.pi))
    foot = STAGE - 1.8
    ramp = flooring(CARPET, (WEST, -STALLS), (RAKE, foot), (0, PIT))
    return [
        group("Room_Auditorium", *floors, *seats),
        group("Steps_Centre_aisle", *treads),
        group("Ramp_West_ramp", ramp),
        group("Corridor_East_gallery", box(CARPET, (STALLS, EAST), (RAKE, STAGE), (BASE, 0))),
        box(WALNUT, (-STALLS - 0.12, -STALLS), (RAKE, foot), (BASE, 0.7)),
        box(WALNUT, (STALLS - 0.02, STALLS + 0.12), (RAKE, STAGE), (BASE, 0.9)),
    ]


def _seat() -> str:
    half = SEAT_WIDTH / 2
    arms = (_mirrored((half - 0.05, half), way) for way in (-1, 1))
    return group(
        "Mesh",
        box(RED, (0.05 - half, half - 0.05), (-0.26, 0.18), (0.33, 0.45)),
        box(RED, (0.03 - half, half - 0.03), (0.16, 0.27), (0.3, 0.98)),
        *(box(WALNUT, arm, (-0.2, 0.27), (0, 0.62)) for arm in arms),
    )


def _stage() -> list[str]:
    count = len(ROWS) - 1
    steps = [
        box(OAK, (-AISLE, AISLE), (STAGE - 0.3 * n, STAGE - 0.3 * (n - 1)), (PIT, -n * ROW_DROP))
        for n in range(1, count + 1)
    ]
    nodes = [
        group("Room_Stage", flooring(BOARDS, (WEST, EAST), (STAGE, BACK), (0, 0))),
        group("Steps_Stage_steps", *steps),
        box(WALNUT, (WEST, EAST), (STAGE, BACK), (BASE, -0.01)),
        box(RED, (WEST, EAST), (STAGE + 0.4, STAGE + 0.8), (TOP - 0.8, TOP)),
        box(GOLD, (WEST, EAST), (STAGE + 0.35, STAGE + 0.85), (TOP - 0.9, TOP - 0.8)),
    ]
    for way in (-1, 1):
        for fold in range(6):
            x, y = way * (4.9 + 0.3 * fold), STAGE + 0.55 + 0.12 * (fold % 2)
            nodes.append(post(RED if fold % 2 else CARPET, x, y, (0, TOP - 0.85), 0.2))
        lights = (ball(LAMP, (way * x, STAGE + 0.15, 0.04), 0.09) for x in (1.6, 2.6, 3.6))
        nodes.append(group("Decor_Footlights", *lights))
    return [*nodes, group("Decor_Backcloth", *_backcloth())]


def _backcloth() -> list[str]:
    """A moon over hills."""

    def arc(look: Look, x: float, z: float, radii: Span, turn: float, ahead: float) -> str:
        angles = (turn * step / 20 for step in range(21))
        points = [(radii[0] * math.cos(a), radii[1] * math.sin(a)) for a in angles]
        return sheet(look, [(x + across, BACK - ahead, z + up) for across, up in points])

    return [
        arc(LAMP, 2.6, 3.5, (0.6, 0.6), math.tau * 20 / 21, 0.02),
        arc(Look("33596b"), -3.2, 0, (5.6, 2.6), math.pi, 0.04),
        arc(Look("3f7a63"), 3.6, 0, (5.2, 1.7), math.pi, 0.07),
    ]


def _mirrored(span: Span, way: int) -> Span:
    return span if way > 0 else (-span[1], -span[0])
