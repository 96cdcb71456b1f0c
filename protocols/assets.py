"""Files that travel through the broker in chunks, as answers of a service named `asset ...`."""

import hashlib
from collections.abc import AsyncIterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import msgspec

from townsfolk.protocols.connection import Connection
from townsfolk.protocols.errors import TownsfolkError
from townsfolk.protocols.serving import Job

CHUNK_BYTES = 2**20
MAX_ASSET_BYTES = 2**30
_MAKING = 120.0  # s for a chunk: an owner may make the file only when it is first asked for


class Chunk(NamedTuple):
    """The values of the answer."""

    data: bytes
    size: int  # of the whole file
    media_type: str
    tag: str  # changes when the file does


@dataclass(frozen=True)
class Asset:
    data: bytes
    media_type: str = "application/octet-stream"

    @cached_property
    def tag(self) -> str:
        return hashlib.sha256(self.data).hexdigest()[:20]

    def chunk(self, offset: float) -> Chunk:
        start = max(0, int(offset))
        data = self.data[start : start + CHUNK_BYTES]
        return Chunk(data, len(self.data), self.media_type, self.tag)


async def chunks(
    connection: Connection, *path: str, within: Job | None = None
) -> AsyncIterator[Chunk]:
    """The chunks of an asset in order: at least one."""
    name, offset, first = "/".join(path), 0, None
    while first is None or offset < first.size:
        values = await connection.call(
            "asset", *path, "from", offset, within=within, timeout=_MAKING
        )
        try:
            chunk = msgspec.convert(values, Chunk)
        except msgspec.ValidationError as error:
            raise TownsfolkError(f"The owner of {name} sent no proper chunk: {error}.") from None
        first = first or chunk
        if chunk.size > MAX_ASSET_BYTES:
            raise TownsfolkError(f"{name} is over the limit of {MAX_ASSET_BYTES:,} bytes.")
        if chunk.tag != first.tag or (not chunk.data and offset < first.size):
            raise TownsfolkError(f"{name} changed while it was being fetched. Try again.")
        offset += len(chunk.data)
        yield chunk


async def fetch(connection: Connection, *path: str, within: Job | None = None) -> bytes:
    return b"".join([chunk.data async for chunk in chunks(connection, *path, within=within)])
