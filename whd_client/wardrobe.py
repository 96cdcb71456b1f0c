"""The bodies that people can have. Each is made once, however many people share it."""

import zlib
from functools import cache

from townsfolk.formats.body import Body
from townsfolk.protocols.assets import Asset
from townsfolk.protocols.errors import TownsfolkError
from townsfolk.protocols.language.words import fold
from townsfolk.scenes.bodies import NAMES, make_body
from townsfolk.whd_client.animation import Skeleton
from townsfolk.whd_client.baking import bake_glb


class Wardrobe:
    def __init__(self) -> None:
        self.body = cache(self._make)
        self.skeleton = cache(lambda name: Skeleton(self.body(name)))
        self.asset = cache(lambda name: Asset(bake_glb(self.body(name)), "model/gltf-binary"))

    @staticmethod
    def choose(person: str) -> str:
        """The body of that name if there is one, or else one that is always the same for it."""
        name = fold(person)
        return name if name in NAMES else NAMES[zlib.crc32(name.encode()) % len(NAMES)]

    @staticmethod
    def _make(name: str) -> Body:
        if name not in NAMES:
            raise TownsfolkError(f'There is no body "{name}". There are {", ".join(NAMES)}.')
        return make_body(name)
