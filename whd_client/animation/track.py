"""One plugin within a HAC: its fades, its changes of mix, and its failure."""

import logging
from collections.abc import Callable, Iterator
from typing import NamedTuple, TypeVar

import msgspec
import numpy as np

from townsfolk.formats.values import Floats
from townsfolk.whd_client.animation import quaternions
from townsfolk.whd_client.animation.plugin import Layer, Mix, Moment, Plugin
from townsfolk.whd_client.animation.skeleton import Skeleton

_log = logging.getLogger(__name__)
_T = TypeVar("_T")


class Contribution(NamedTuple):
    """One layer as the blend takes it."""

    rank: tuple[bool, int, str]
    rotations: Floats
    shift: Floats
    weights: Floats


class Progress(msgspec.Struct, kw_only=True):
    """The plain values of a track."""

    mixes: list[Mix]  # the last is the one wanted; the others are giving way to it
    shares: list[float]  # of each mix, summing to 1
    level: float = 0.0  # of the fade, 0 to 1
    elapsed: float = 0.0  # s
    silent: bool = False  # its last answer was None
    outcome: str = ""  # why it is fading out for good: "done", "stopped" or "failed"
    error: str = ""


def ease(share: float) -> float:
    """From 0 to 1 as `share` goes from 0 to 1, starting and ending gently."""
    share = min(max(share, 0.0), 1.0)
    return share * share * (3 - 2 * share)


class Track:
    """Calls the plugin, and keeps whatever it raises from reaching anyone else."""

    __slots__ = ("layer", "plugin", "progress")

    def __init__(self, plugin: Plugin, progress: Progress) -> None:
        self.plugin = plugin
        self.progress = progress
        self.layer: Layer | None = None  # its last output, which fades out if no other follows

    @property
    def mix(self) -> Mix:
        return self.progress.mixes[-1]

    @property
    def steady(self) -> bool:
        """Whether it is fully in, with no fade under way."""
        progress = self.progress
        return progress.level == 1 and len(progress.mixes) == 1 and not progress.outcome

    def start(self, skeleton: Skeleton) -> None:
        self._guarded(lambda: self.plugin.start(skeleton))

    def stop(self) -> None:
        self._guarded(self.plugin.stop)

    def remix(self, mix: Mix) -> None:
        self.progress.mixes.append(mix)
        self.progress.shares.append(0.0)

    def advance(self, seconds: float) -> None:
        progress, fade = self.progress, self.mix.fade
        progress.elapsed += seconds
        step = seconds / fade if fade else 1.0
        if not progress.outcome:
            duration = self._guarded(lambda: float(self.plugin.duration()))
            if duration is not None and progress.elapsed >= duration - min(fade, duration / 2):
                progress.outcome = "done"
        rising = not (progress.outcome or progress.silent)
        progress.level = (
            min(progress.level + step, 1.0) if rising else max(progress.level - step, 0)
        )
        if (newest := progress.shares[-1] + step) >= 1:
            progress.mixes, progress.shares = [self.mix], [1.0]
        else:
            kept = (1 - newest) / (1 - progress.shares[-1])
            progress.shares = [*(kept * share for share in progress.shares[:-1]), newest]

    def ask(self, moment: Moment) -> None:
        layer = self._guarded(lambda: _checked(self.plugin.pose(moment), moment.skeleton))
        self.progress.silent = layer is None
        self.layer = layer or self.layer

    def contributions(self) -> Iterator[Contribution]:
        if (layer := self.layer) is None:
            return
        for mix, share in zip(self.progress.mixes, self.progress.shares, strict=True):
            weights = layer.weights * layer.skeleton.mask(mix.mask)
            weights *= share * ease(self.progress.level)
            if mix.exclusive:  # it hides all others, so its weight is against the rest pose
                rotations = _weakened(layer.rotations, mix.weight)
                rank = (True, mix.priority, self.plugin.name)
                yield Contribution(rank, rotations, layer.shift * mix.weight, weights)
            else:
                rank = (False, mix.priority, "")
                yield Contribution(rank, layer.rotations, layer.shift, weights * mix.weight)

    def _guarded(self, call: Callable[[], _T]) -> _T | None:
        if self.progress.error:
            return None
        try:
            return call()
        except Exception as error:
            _log.debug("plugin %s raised", self.plugin.name, exc_info=True)
            self.progress.outcome = "failed"
            self.progress.error = f"{type(error).__name__}: {error}"
        if call != self.plugin.stop:
            try:
                self.plugin.stop()
            except Exception:  # the first error is the one that explains
                _log.debug("plugin %s raised again", self.plugin.name, exc_info=True)
        return None


def _weakened(rotations: Floats, weight: float) -> Floats:
    near = np.where(rotations[:, 3:] < 0, -rotations, rotations)
    return quaternions.normalised(weight * near + (1 - weight) * quaternions.IDENTITY)


def _checked(layer: Layer | None, skeleton: Skeleton) -> Layer | None:
    """The kernel trusts its input, so nothing unsound may get that far."""
    if layer is None:
        return None
    if not isinstance(layer, Layer):
        raise TypeError(f"pose must return a Layer or None, not {type(layer).__name__}")
    shapes = (layer.rotations.shape, layer.weights.shape, layer.shift.shape)
    if layer.skeleton is not skeleton or shapes != ((len(skeleton), 4), (len(skeleton),), (3,)):
        raise ValueError("its layer is not for this skeleton; make it as Layer(moment.skeleton)")
    if not np.abs(np.square(layer.rotations).sum(axis=1) - 1).max() < 0.01:
        raise ValueError("its rotations are not all unit quaternions")
    if not (np.abs(layer.weights - 0.5).max() <= 0.5 and np.isfinite(layer.shift).all()):
        raise ValueError("its weights must be from 0 to 1, and its shift finite")
    layer.weights = layer.weights.astype(np.float64, copy=False)
    return layer
