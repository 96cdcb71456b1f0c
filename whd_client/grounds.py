"""The walking mesh of each scene, fetched from its CITY and fetched again when it changes."""

from twisted.internet.defer import DeferredLock

from townsfolk.geometry.mesh import Mesh, MeshError
from townsfolk.geometry.position import Position
from townsfolk.geometry.surface import Surface
from townsfolk.protocols import streams
from townsfolk.protocols.assets import fetch
from townsfolk.protocols.connection import Connection
from townsfolk.protocols.errors import TownsfolkError
from townsfolk.protocols.messages import Frame
from townsfolk.protocols.serving import Job, Worker


class Grounds:
    def __init__(self, connection: Connection, worker: Worker) -> None:
        self._connection = connection
        self._worker = worker
        self._surfaces: dict[str, Surface] = {}
        self._fetching = DeferredLock()
        connection.subscribe(streams.SCENES, self._scenes_changed)

    async def surface(self, scene: str, job: Job) -> Surface:
        async with self._fetching:
            surfaces = self._surfaces  # replaced if a scene changes meanwhile
            if scene not in surfaces:
                data = await fetch(self._connection, "town", scene, "mesh", within=job)
                surfaces[scene] = await self._worker(_open, scene, data)
            return surfaces[scene]

    def _scenes_changed(self, frame: Frame) -> None:
        changed = self._surfaces if frame.snapshot else {*frame.put, *frame.remove}
        self._surfaces = {s: each for s, each in self._surfaces.items() if s not in changed}


def _open(scene: str, data: bytes) -> Surface:
    try:
        surface = Surface(Mesh.from_bytes(data))
    except MeshError as error:
        raise TownsfolkError(f"The CITY of {scene} sent a mesh, but {error}.") from None
    # Loads the kernels here, in the worker.
    corner = Position.of(scene, surface.levels[0], *surface.corners[0, 0])
    surface.in_sight(corner, corner)
    return surface
