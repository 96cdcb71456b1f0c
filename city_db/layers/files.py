"""Finds the files of a source, and reads the JSON in them however it was saved."""

import gzip
import json
import re
import zlib
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

from townsfolk.formats.text import decoded
from townsfolk.protocols.errors import TownsfolkError

_LAYER_NAME = re.compile(r"(?i)[^.].*\.(city|geo|nd)?json[ls]?(\.gz)?")
_BETWEEN = re.compile(r"[\s\x1e]*")  # the values of a sequence; RFC 8142 puts 0x1E before each
_GZIP = b"\x1f\x8b"


def holds_layers(path: Path) -> bool:
    """Whether a source is a folder, or a file that is named or starts like JSON."""
    if path.is_dir() or _LAYER_NAME.fullmatch(path.name):
        return True
    with suppress(OSError), path.open("rb") as file:
        return file.read(256).lstrip(b"\xef\xbb\xbf\xff\xfe\x00\x1e \t\r\n").startswith(b"{")
    return False


def layer_files(sources: Iterable[Path]) -> list[Path]:
    """The files among the sources, and the layers in the folders, each once."""
    files: dict[Path, Path] = {}
    for source in sources:
        found = [source]
        if source.is_dir():
            found = sorted(p for p in source.iterdir() if _LAYER_NAME.fullmatch(p.name))
        if not found:
            raise TownsfolkError(
                f"The folder {source} holds no .geojson or .json file. Name the map in it."
            )
        files |= {path.resolve(): path for path in found}
    return list(files.values())


def read_values(path: Path) -> list[Any]:
    """The one JSON value of a file, or all those of a sequence."""
    text, decoder = _text(path), json.JSONDecoder(strict=False)
    values, end = [], 0
    try:
        while (start := _skip(text, end)) < len(text):
            value, end = decoder.raw_decode(text, start)
            values.append(value)
    except (ValueError, RecursionError) as error:
        raise TownsfolkError(
            f"{path} is no JSON, or is damaged or cut short ({error}). Export it again. "
            "Only GeoJSON and CityJSON files can be built together."
        ) from error
    if not values:
        raise TownsfolkError(f"{path} is empty. Export it again.")
    return values


def _skip(text: str, position: int) -> int:
    gap = _BETWEEN.match(text, position)
    return gap.end() if gap else position


def _text(path: Path) -> str:
    try:
        data = path.read_bytes()
        data = gzip.decompress(data) if data.startswith(_GZIP) else data
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise TownsfolkError(f"{path} is damaged or cut short. Export it again.") from error
    except OSError as error:
        raise TownsfolkError(f"Cannot read {path}: {error.strerror}. Check the path.") from error
    return decoded(data)
