"""The prefix `at 30s:`, which holds an order back in simulated time."""

import re

_PREFIX = re.compile(
    r"\s*at\s+(\d{1,9}(?:[.,]\d+)?)\s*(s|secs?|seconds?|mins?|minutes?|h|hours?)?\s*:(?!\d)", re.I
)
_SECONDS = {"s": 1, "m": 60, "h": 3600}


def split_delay(order: str) -> tuple[float | None, str]:
    """The delay in seconds, if there is one, and the order itself."""
    if not (prefix := _PREFIX.match(order)):
        return None, order
    unit = _SECONDS[(prefix[2] or "s")[0].casefold()]
    return float(prefix[1].replace(",", ".")) * unit, order[prefix.end() :]
