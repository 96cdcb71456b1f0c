"""Reads Shape nodes: their geometry with its material and texture."""

from dataclasses import replace

import numpy as np
from PIL import Image

from townsfolk.formats import limits
from townsfolk.formats.body import Material, Texture
from townsfolk.formats.files import Files, why_absent
from townsfolk.formats.images import as_texture, has_alpha, read_texture
from townsfolk.formats.scene import Shape
from townsfolk.formats.values import Floats
from townsfolk.formats.x3d.faces import read_geometry
from townsfolk.formats.x3d.nodes import Node
from townsfolk.formats.x3d.solids import FACE_SETS

_PIXEL_MODES = {1: "L", 2: "LA", 3: "RGB", 4: "RGBA"}


class Shapes:
    """Reads the shapes of one document, and what they share only once."""

    def __init__(self, files: Files) -> None:
        self._files = files
        self._geometries: dict[tuple[Node, bool], Shape | None] = {}
        self._textures: dict[Node, Texture | None] = {}
        self._images: dict[bytes, Texture | None] = {}
        self._triangles = 0

    def read(self, node: Node) -> Shape | None:
        """The triangles of a Shape node in its own frame, or None if it has none."""
        if (geometry := node.node("geometry")) is None:
            return None
        appearance = node.node("appearance") or replace(node, fields={})
        material = self._material(appearance)
        if (shape := self._geometry(geometry, material.texture is not None)) is None:
            return None
        if shape.colours is not None:  # they replace the material's colour
            material = replace(material, colour=(1.0, 1.0, 1.0))
        if material.texture and has_alpha(material.texture):
            material = replace(material, cutout=True)
        mapping, moved = shape.texture_coordinates, appearance.node("textureTransform")
        return replace(
            shape,
            material=replace(material, double_sided=not geometry.flag("solid", True)),
            texture_coordinates=_moved(mapping, moved)
            if moved and mapping is not None
            else mapping,
        )

    def _geometry(self, node: Node, textured: bool) -> Shape | None:
        if node.type not in FACE_SETS:
            self._files.note(f"{node.type} nodes are left out: only surfaces are read.")
        if (node, textured) not in self._geometries:
            shape = self._geometries[node, textured] = read_geometry(node, textured=textured)
            self._triangles += len(shape.triangles) if shape else 0
            if self._triangles > limits.MAX_TRIANGLES:
                raise node.error(f"the scene has more than {limits.MAX_TRIANGLES:,} triangles.")
        return self._geometries[node, textured]

    def _material(self, appearance: Node) -> Material:
        surface = appearance.node("material")
        images = appearance.nodes("texture")
        images += (
            surface.nodes("baseTexture", "diffuseTexture", "emissiveTexture") if surface else []
        )
        texture = self._texture(images[0]) if images else None
        lost = images[0].string("url") if images and not texture else ""
        if surface is None:
            return Material(texture=texture, lost_texture=lost)
        roughness = 1 - 0.7 * surface.number("shininess", 0.2)
        if surface.type == "PhysicalMaterial":
            colour, roughness = surface.vector("baseColor", 1, 1, 1), surface.number("roughness", 1)
        elif surface.type == "UnlitMaterial":
            colour = surface.vector("emissiveColor", 1, 1, 1)
        elif texture:  # VRML97 lets a coloured image replace the diffuse colour
            colour = np.ones(3)
        else:
            colour = surface.vector("diffuseColor", 0.8, 0.8, 0.8)
            colour = colour + surface.vector("emissiveColor", 0, 0, 0)
        red, green, blue = colour.clip(0, 1).tolist()
        return Material(
            colour=(red, green, blue),
            opacity=min(max(1 - surface.number("transparency", 0), 0), 1),
            roughness=min(max(roughness, 0), 1),
            texture=texture,
            lost_texture=lost,
        )

    def _texture(self, node: Node) -> Texture | None:
        node = node.node("texture") or node  # the first layer of a MultiTexture
        if node not in self._textures:
            self._textures[node] = (
                _pixels(node) if node.type == "PixelTexture" else self._image(node)
            )
        return self._textures[node]

    def _image(self, node: Node) -> Texture | None:
        if not (urls := [url for url in node.strings("url") if url]):
            return None
        if found := self._files.first(urls, node.source.name):
            if found[1] not in self._images:
                self._images[found[1]] = read_texture(found[1])
            if texture := self._images[found[1]]:
                return texture
        cause = "is no image that can be read" if found else why_absent(urls[0], node.source.name)
        self._files.note(f'The texture "{urls[0][:200]}" {cause}; a plain colour is used.')
        return None


def _pixels(node: Node) -> Texture | None:
    numbers = node.indices("image")
    width, height, channels = [*numbers[:3].tolist(), 0, 0, 0][:3]
    if min(width, height) <= 0:
        return None
    if channels not in _PIXEL_MODES or len(numbers) != 3 + width * height:
        raise node.error(f"an image of {width} by {height} has {len(numbers) - 3} pixels.")
    packed = numbers[3:].reshape(height, width, 1)[::-1]  # the lowest row is first
    data = (packed >> 8 * np.arange(channels)[::-1]).astype(np.uint8).tobytes()
    return as_texture(Image.frombytes(_PIXEL_MODES[channels], (width, height), data))


def _moved(mapping: Floats, transform: Node) -> Floats:
    """The standard's order: translate, then rotate and scale about the centre."""
    centre, angle = transform.vector("center", 0, 0), transform.angle("rotation")
    turn = np.array([(np.cos(angle), np.sin(angle)), (-np.sin(angle), np.cos(angle))])
    shifted = mapping + transform.vector("translation", 0, 0) + centre
    return np.asarray(shifted @ turn * transform.vector("scale", 1, 1) - centre)
