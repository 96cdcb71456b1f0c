"""Reads glTF primitives: their triangles, material and texture."""

import numpy as np
from numpy.typing import ArrayLike

from townsfolk.formats.body import Material
from townsfolk.formats.gltf.document import Gltf, Json
from townsfolk.formats.scene import Shape, unit
from townsfolk.formats.values import Floats, Indices

_TRIANGLES, _STRIP, _FAN = 4, 5, 6


def read_primitive(gltf: Gltf, primitive: Json) -> Shape | None:
    """The vertices keep their order, so joints, weights and morph targets still fit them.

    None for points and lines. Call it within `gltf.reading`.
    """
    attributes, mode = primitive["attributes"], primitive.get("mode", _TRIANGLES)
    if mode not in (_TRIANGLES, _STRIP, _FAN) or "POSITION" not in attributes:
        gltf.files.note("Points and lines are left out: only surfaces are read.")
        return None
    count = len(gltf.accessor(attributes["POSITION"]))

    def attribute(name: str, width: int) -> Floats | None:
        if name not in attributes:
            return None
        values = gltf.accessor(attributes[name])[:, :width]
        if values.shape != (count, width):
            raise ValueError(f"its {name} does not fit its {count} vertices")
        return np.asarray(values, np.float64)

    index = gltf.accessor(primitive["indices"]) if "indices" in primitive else np.arange(count)
    gltf.files.spend(4 * len(index), gltf.name)
    triangles, positions = (
        _triangles(index.ravel().astype(np.int64), mode),
        attribute("POSITION", 3),
    )
    if positions is None or not len(triangles):
        return None
    if triangles.min() < 0 or triangles.max() >= count:
        raise ValueError(f"it uses vertex {triangles.max()} of {count}")
    described = gltf.item("materials", primitive["material"]) if "material" in primitive else {}
    material, image = _material(gltf, described)
    moved = image.get("extensions", {}).get("KHR_texture_transform", {})
    mapping = attribute(f"TEXCOORD_{moved.get('texCoord', image.get('texCoord', 0))}", 2)
    normals, colours = attribute("NORMAL", 3), attribute("COLOR_0", 3)
    return Shape(
        positions=positions,
        triangles=triangles,
        normals=None if normals is None else unit(normals),
        colours=None if colours is None else _srgb(colours),
        texture_coordinates=None if mapping is None else _moved(mapping, moved) * (1, -1) + (0, 1),
        material=material,
    )


def _triangles(index: Indices, mode: int) -> Indices:
    if mode == _TRIANGLES:
        return index[: len(index) // 3 * 3].reshape(-1, 3)
    at = np.arange(len(index) - 2)
    corners = (0 * at, at + 1, at + 2) if mode == _FAN else (at, at + 1 + at % 2, at + 2 - at % 2)
    return index[np.stack(corners, axis=1)]


def _material(gltf: Gltf, described: Json) -> tuple[Material, Json]:
    """The material, and what it says of its image."""
    older = described.get("extensions", {}).get("KHR_materials_pbrSpecularGlossiness", {})
    surface = described.get("pbrMetallicRoughness", {})
    factor = surface.get("baseColorFactor", older.get("diffuseFactor", (1, 1, 1, 1)))
    image = surface.get("baseColorTexture", older.get("diffuseTexture", {}))
    red, green, blue = _srgb(factor[:3]).tolist()
    texture = gltf.texture(image["index"]) if image else None
    material = Material(
        colour=(red, green, blue),
        opacity=float(factor[3]) if described.get("alphaMode") == "BLEND" else 1.0,
        roughness=float(surface.get("roughnessFactor", 1)),
        texture=texture,
        lost_texture=f"texture {image['index']}" if image and not texture else "",
        cutout=described.get("alphaMode") in ("MASK", "BLEND"),
        double_sided=bool(described.get("doubleSided")),
    )
    return material, image


def _moved(mapping: Floats, transform: Json) -> Floats:
    angle = transform.get("rotation", 0)
    turn = np.array([(np.cos(angle), -np.sin(angle)), (np.sin(angle), np.cos(angle))])
    return np.asarray((mapping * transform.get("scale", 1)) @ turn + transform.get("offset", 0))


def _srgb(linear: ArrayLike) -> Floats:
    light = np.clip(np.asarray(linear, np.float64), 0, 1)
    return np.where(light <= 0.0031308, light * 12.92, 1.055 * light ** (1 / 2.4) - 0.055)
