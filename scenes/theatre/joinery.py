"""VRML97 nodes as lines of text, placed in the city's frame: x east, y north, z up."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from townsfolk.geometry.frames import to_y_up

Span = tuple[float, float]
Point = tuple[float, float, float]


@dataclass(frozen=True, slots=True)
class Look:
    """A colour as RRGGBB, or the rows of a tile of such colours that repeats every `size` m."""

    colours: str
    size: float = 0.0

    def __str__(self) -> str:
        rows = [row.split() for row in self.colours.split("/")]
        if not self.size:
            colour = _numbers(byte / 255 for byte in bytes.fromhex(self.colours))
            return f"appearance Appearance {{ material Material {{ diffuseColor {colour} }} }}"
        pixels = " ".join(f"0x{colour}" for row in rows for colour in row)
        image = f"PixelTexture {{ image {len(rows[0])} {len(rows)} 3 {pixels} }}"
        return f"appearance Appearance {{ material Material {{}} texture {image} }}"


def _numbers(values: Iterable[float]) -> str:
    return " ".join(f"{round(value, 3) + 0.0:g}" for value in values)


def _moved(point: Point, content: str) -> str:
    return f"Transform {{ translation {_numbers(to_y_up(point))} {content} }}"


def group(name: str, *children: str, at: Point | None = None, turn: float = 0.0) -> str:
    """A named node. Its front is to the south until it is turned anticlockwise."""
    lines = "".join(f"\n  {line}" for child in children for line in child.splitlines())
    content = f"children [{lines}\n]"
    if at is None:
        return f"DEF {name} Group {{ {content} }}"
    return f"DEF {name} " + _moved(at, f"rotation 0 1 0 {turn:.4f} {content}")


def box(look: Look, x: Span, y: Span, z: Span) -> str:
    size = _numbers(high - low for low, high in (x, z, y))
    shape = f"children Shape {{ {look} geometry Box {{ size {size} }} }}"
    return _moved((sum(x) / 2, sum(y) / 2, sum(z) / 2), shape)


def post(look: Look, x: float, y: float, z: Span, radius: float) -> str:
    cylinder = f"Cylinder {{ radius {radius:g} height {z[1] - z[0]:.3g} }}"
    return _moved((x, y, sum(z) / 2), f"children Shape {{ {look} geometry {cylinder} }}")


def ball(look: Look, at: Point, radius: float) -> str:
    return _moved(at, f"children Shape {{ {look} geometry Sphere {{ radius {radius:g} }} }}")


def sheet(look: Look, corners: Sequence[Point]) -> str:
    """A face that is seen only from where its corners run anticlockwise."""
    points = ", ".join(_numbers(point) for point in to_y_up(corners))
    fields = f"coord Coordinate {{ point [{points}] }} coordIndex [{_numbers(range(len(corners)))}]"
    if look.size:
        tiles = ", ".join(_numbers((x / look.size, y / look.size)) for x, y, _ in corners)
        fields += f" texCoord TextureCoordinate {{ point [{tiles}] }}"
    return f"Shape {{ {look} geometry IndexedFaceSet {{ {fields} }} }}"


def flooring(look: Look, x: Span, y: Span, z: Span) -> str:
    """A floor whose height runs from `z[0]` in the south to `z[1]` in the north."""
    (west, east), (south, north) = x, y
    corners = (west, south, z[0]), (east, south, z[0]), (east, north, z[1]), (west, north, z[1])
    return sheet(look, corners)


def panel(look: Look, left: Span, right: Span, z: Span) -> str:
    """An upright sheet between two points of the plan, as they lie for someone who faces it."""
    return sheet(look, [(*left, z[0]), (*right, z[0]), (*right, z[1]), (*left, z[1])])
