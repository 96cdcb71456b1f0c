"""Parameters that several plugins share, and their checks."""

from typing import Literal

from townsfolk.protocols.errors import TownsfolkError

Hand = Literal["left", "right"]
HANDS: tuple[Hand, Hand] = ("left", "right")  # in the order of a skeleton's SIDES

_LONGEST = 1e9  # s; JSON cannot hold infinity, so "until stopped" is None


def check_range(what: str, value: float, least: float, most: float, unit: str = "") -> None:
    if not least <= value <= most:
        raise TownsfolkError(f"{what} must be from {least:g} to {most:g}{unit}, not {value:g}.")


def check_seconds(seconds: float | None) -> None:
    if seconds is not None and not 0 < seconds < _LONGEST:
        raise TownsfolkError(
            f"The seconds must be a number above 0, not {seconds:g}. "
            "Leave them out to go on until stopped."
        )
