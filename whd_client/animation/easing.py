"""The curve of every fade."""


def ease(share: float) -> float:
    """From 0 to 1 as `share` goes from 0 to 1, starting and ending gently."""
    share = min(max(share, 0.0), 1.0)
    return share * share * (3 - 2 * share)
