"""Simulated time, as something that a coroutine can wait for."""

from twisted.internet.defer import Deferred

from townsfolk.protocols.messages import Tick


class Steps:
    def __init__(self) -> None:
        self.time = 0.0  # s on the shared clock
        self._waiting: list[Deferred[float]] = []

    def next(self) -> Deferred[float]:
        """Fires at the next step, before anybody moves, with its length in seconds."""
        self._waiting.append(Deferred())
        return self._waiting[-1]

    async def wait(self, seconds: float) -> None:
        while seconds > 1e-6:
            seconds -= await self.next()

    def take(self, tick: Tick) -> None:
        self.time = tick.time
        waiting, self._waiting = self._waiting, []
        for waiter in waiting:
            if not waiter.called:  # or else it was cancelled
                waiter.callback(tick.dt)
