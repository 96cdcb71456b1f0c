"""What a walker prefers. Each criterion is a Profile; the router knows only its numbers."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from townsfolk.city_db.model import Env


@dataclass(frozen=True, slots=True, kw_only=True, eq=False)
class Profile:
    """The cost of one metre by kind of ENV. Other kinds cost 1, and infinity shuts a kind out."""

    costs: Mapping[str, float] = field(default_factory=dict)
    inferred_crossing: float = 1.0  # times the cost of a crossing that is on the map
    closed: frozenset[str] = frozenset()  # ids of leaf ENVs that nobody may enter
    clearance: float = 0.3  # m kept from corners where there is room, 0 to 1

    def cost(self, env: Env) -> float:
        if env.id in self.closed:
            return float("inf")
        is_guess = env.kind == "crossing" and "existence" in env.inferred
        return self.costs.get(env.kind, 1.0) * (self.inferred_crossing if is_guess else 1.0)


# A cost is also the longest detour that people make to avoid the kind: 1.3 means 30 % more.
WALKING = Profile(costs={"crossing": 1.1, "steps": 1.2, "carriageway": 1.3}, inferred_crossing=2.0)
CRITERIA = {
    "shortest": Profile(),
    "step-free": replace(WALKING, costs={**WALKING.costs, "steps": float("inf")}),
}
