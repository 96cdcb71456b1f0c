"""What the plugins for using a thing share: they go in, stay, and come out the same way."""

import math

from townsfolk.whd_client.animation import Plugin
from townsfolk.whd_client.plugins.parameters import check_seconds


class Using(Plugin):
    """Stopped at any point, it retraces its way in. The HAC reports its end only after that."""

    seconds: float | None = None  # from start to end; None stays until stopped
    out_at: float | None = None  # s after its start at which it is out, once it has been stopped

    def __post_init__(self) -> None:
        check_seconds(self.seconds)

    def way_in(self) -> float:
        """The seconds that going in takes."""
        raise NotImplementedError

    def duration(self) -> float:
        """Never too short to go all the way in and out."""
        return max(self.seconds, 2 * self.way_in()) if self.seconds else math.inf

    def progress(self, elapsed: float) -> float:
        """How many seconds of the way in it is at."""
        end = self.duration() if self.out_at is None else self.out_at
        return max(min(elapsed, self.way_in(), end - elapsed), 0.0)

    def wind_down(self, elapsed: float) -> float:
        way_out = self.progress(elapsed)
        self.out_at = elapsed + way_out
        return way_out
