"""Images as textures. Those that glTF cannot hold (GIF, BMP, TIFF, WebP, TGA) become PNG."""

from io import BytesIO

from PIL import Image

from townsfolk.formats import limits
from townsfolk.formats.body import Texture

_CONVERTED = ("GIF", "BMP", "TIFF", "WEBP", "SGI", "TGA")


def read_texture(data: bytes) -> Texture | None:
    """The texture of an image file, or None if it is of no known kind, damaged or too large."""
    if data.startswith(b"\x89PNG"):
        return Texture(data, "image/png")
    if data.startswith(b"\xff\xd8\xff"):
        return Texture(data, "image/jpeg")
    try:
        with Image.open(BytesIO(data), formats=_CONVERTED) as image:
            return None if image.width * image.height > limits.MAX_PIXELS else as_texture(image)
    except (OSError, ValueError, Image.DecompressionBombError):
        return None


def as_texture(image: Image.Image) -> Texture:
    file = BytesIO()
    image.convert("RGBA" if image.has_transparency_data else "RGB").save(file, "PNG")
    return Texture(file.getvalue(), "image/png")


def has_alpha(texture: Texture) -> bool:
    """Whether parts of the image may be see-through. Only its header is read."""
    try:
        with Image.open(BytesIO(texture.data), formats=("PNG",)) as image:
            return image.has_transparency_data
    except (OSError, ValueError, Image.DecompressionBombError):
        return False
