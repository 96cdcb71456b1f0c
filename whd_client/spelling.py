"""The error for a name that is not among those on offer."""

from collections.abc import Sequence

from rapidfuzz import fuzz, process

from townsfolk.protocols.errors import TownsfolkError
from townsfolk.protocols.language.words import fold

_MOST_LISTED = 30


def unknown(what: str, name: str, known: Sequence[str], advice: str = "") -> TownsfolkError:
    """It gives the close matches, or else all that there are."""
    close = process.extract(
        name, known, scorer=fuzz.ratio, processor=fold, limit=3, score_cutoff=65
    )
    if close:
        hint = f"Did you mean {' or '.join(match for match, *_ in close)}?"
    else:
        more = " and more" if len(known) > _MOST_LISTED else ""
        hint = f"There are: {', '.join(known[:_MOST_LISTED])}{more}." if known else ""
    return TownsfolkError(" ".join(filter(None, [f'There is no {what} "{name}".', hint, advice])))
