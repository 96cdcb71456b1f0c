"""Spellings that count as the same, as a slip of the hand, or as merely alike."""

import re
import unicodedata
from collections.abc import Sequence

from rapidfuzz import fuzz, process
from rapidfuzz.distance import OSA

# Letters that Unicode does not take apart, and apostrophes, which do not part words.
_PLAIN = str.maketrans(
    {"ø": "o", "ł": "l", "đ": "d", "ð": "d", "ħ": "h", "æ": "ae", "œ": "oe", "þ": "th"}
    | {"\N{LATIN SMALL LETTER DOTLESS I}": "i", "&": " and "}
    | dict.fromkeys("'`\N{RIGHT SINGLE QUOTATION MARK}\N{MODIFIER LETTER APOSTROPHE}", "")
)
_ACCENTS = re.compile("[\u0300-\u036f]")  # other marks, as in kana or Devanagari, are letters
_TELLING = re.compile(r"\d+|\b\w\b|\b[ivx]+\b|[\u2e80-\u9fff]")
ALIKE = 70  # least score, of 100, for a suggestion


def fold(text: str) -> str:
    """Words in lower case without accents or punctuation, one space between them."""
    plain = _ACCENTS.sub("", unicodedata.normalize("NFKD", text).casefold()).translate(_PLAIN)
    words = "".join(c if unicodedata.category(c)[0] in "LMN" else " " for c in plain).split()
    return unicodedata.normalize("NFC", " ".join(words) or text.strip())


def meant_by_typo(typed: str, known: Sequence[str]) -> list[str]:
    """The folded names that are fewest slips away: one at most from 4 letters, two from 10.

    A number, a lone letter or a Chinese character is never taken for a slip, because "Gate 4",
    "Block B" and 工程四館 are not the places that differ from them by one sign.
    """
    allowed = 2 if len(typed) >= 10 else 1 if len(typed) >= 4 else 0
    close = process.extract(typed, known, scorer=OSA.distance, score_cutoff=allowed, limit=None)
    marks = _TELLING.findall(typed)
    slips = {name: count for name, count, _ in close if _TELLING.findall(name) == marks}
    return [name for name, count in slips.items() if count == min(slips.values())]


def alike(typed: str, known: Sequence[str], limit: int) -> list[str]:
    """The folded names most like `typed` or holding it, the likeliest first."""
    long_enough = [name for name in known if 2 * len(name) >= len(typed)]
    close = process.extract(typed, long_enough, scorer=fuzz.WRatio, score_cutoff=ALIKE, limit=50)
    close.sort(key=lambda found: -found[1] - fuzz.ratio(typed, found[0]))
    return [name for name, _, _ in close[:limit]]
