"""The words that people use for kinds of place."""

from townsfolk.city_db.spelling import fold

# Things that borrow their name from a place nearby, and yield to it.
NAMESAKES = frozenset(
    {"bus stop", "tram stop", "stop", "stop position", "platform", "subway entrance", "street"}
    | {"taxi", "bicycle rental", "parking entrance", "information"}
)

# Every word of a row finds the places of all its kinds.
SYNONYMS = (
    ("theatre", "theater", "playhouse"),
    ("cinema", "movie theatre", "movie theater", "movies"),
    ("telephone", "phone", "payphone", "phone box", "phone booth", "public phone"),
    ("cafe", "coffee shop", "coffee", "coffeehouse"),
    ("station", "train station", "railway station", "halt"),
    ("subway entrance", "subway", "metro", "underground"),
    ("supermarket", "grocery", "grocery store", "grocer"),
    ("convenience", "convenience store", "corner shop"),
    ("pharmacy", "drugstore", "drug store"),
    ("toilets", "toilet", "restroom", "wc", "lavatory", "bathroom"),
    ("bench", "seat"),
    ("atm", "cash machine", "cashpoint"),
    ("post box", "postbox", "mailbox", "letter box"),
    ("townhall", "town hall", "city hall"),
    ("marketplace", "market"),
    ("fuel", "petrol station", "gas station", "filling station"),
    ("parking", "car park", "parking lot"),
    ("police", "police station"),
    ("doctors", "doctor"),
    ("bakery", "baker"),
    ("books", "bookshop", "bookstore"),
    ("waste basket", "bin", "litter bin", "trash can"),
    ("drinking water", "water tap", "drinking fountain"),
    ("mall", "shopping centre", "shopping center", "shopping mall"),
    ("fitness centre", "gym"),
    ("square", "plaza"),
)

# Words that find more than themselves, but not the other way round.
BROADER = {
    "place of worship": ("church", "chapel", "cathedral", "mosque", "synagogue", "temple"),
    "church": ("chapel", "cathedral"),
    "pub": ("bar",),
    "bar": ("pub",),
}

_ROWS = {word: row for row in SYNONYMS for word in row}


def words_for(kind: str) -> list[str]:
    """The folded words that stand for a kind."""
    kind = fold(kind)
    return [*_ROWS.get(kind, (kind,)), *(word for word in BROADER if kind in BROADER[word])]
