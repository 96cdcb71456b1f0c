"""Kinds of place: the words that people use for them, and what each kind offers."""

from collections.abc import Sequence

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

# What can be done at a place of a kind, unless it has `actions` of its own.
ACTIONS = {
    ("sit",): ("bench", "chair", "sofa", "stool"),
    ("sit", "eat"): ("table", "picnic table", "picnic site"),
    ("make a call",): ("phone",),
    ("post a letter",): ("post box", "post office"),
    ("withdraw money",): ("atm", "bank"),
    ("throw litter away",): ("bin", "recycling", "waste disposal"),
    ("drink",): ("drinking water",),
    ("eat", "drink", "sit"): ("cafe", "restaurant", "fast food", "food court", "ice cream"),
    ("drink", "sit"): ("pub", "bar", "biergarten"),
    ("dance", "drink"): ("nightclub",),
    ("buy",): ("shop", "market", "stall", "kiosk", "mall", "vending machine"),
    ("buy medicine",): ("pharmacy",),
    ("watch a play",): ("theatre",),
    ("watch a film",): ("cinema",),
    ("see the exhibits",): ("museum", "gallery", "arts centre"),
    ("look",): ("artwork", "memorial", "monument", "fountain", "viewpoint", "attraction", "tower"),
    ("read", "borrow a book"): ("library",),
    ("study",): ("school", "college", "university"),
    ("pray",): ("place of worship",),
    ("stroll", "rest"): ("park", "garden", "beach"),
    ("stroll", "meet"): ("square",),
    ("walk along",): ("street",),
    ("play",): ("playground", "pitch"),
    ("exercise",): ("fitness centre", "sports centre", "swimming pool"),
    ("wait", "take a train"): ("station", "platform", "subway entrance"),
    ("wait", "take a bus"): ("bus stop", "bus station"),
    ("wait", "take a tram"): ("tram stop",),
    ("take a taxi",): ("taxi",),
    ("rent a bicycle",): ("bicycle rental",),
    ("park",): ("parking", "bicycle parking", "motorcycle parking"),
    ("refuel",): ("fuel", "charging station"),
    ("sleep",): ("hotel", "hostel", "guest house", "bed"),
    ("see a doctor",): ("doctor", "clinic", "hospital", "dentist"),
    ("get a haircut",): ("hairdresser",),
    ("use the toilet",): ("toilet",),
    ("ask for help",): ("police", "fire station", "information", "town hall"),
}

# How many people a place of a kind holds, unless it has a `capacity` of its own.
CAPACITIES = {"bench": 3, "chair": 1, "stool": 1, "phone": 1, "atm": 1}
# Here the map's capacity counts vehicles.
FOR_VEHICLES = frozenset(
    {"parking", "bicycle parking", "motorcycle parking", "parking space", "parking entrance"}
    | {"bicycle rental", "car sharing", "taxi", "charging station"}
)

# Kinds that are no noun to count by, and shops whose kind is a noun without "shop".
NOUNS = {
    "bicycle parking": "bicycle stand",
    "motorcycle parking": "motorcycle stand",
    "bicycle rental": "rental bicycle station",
    "parking": "car park",
    "taxi": "taxi rank",
    "fast food": "fast food restaurant",
    "ice cream": "ice cream stall",
    "drinking water": "water tap",
    "information": "information point",
    "recycling": "recycling point",
    "waste disposal": "waste container",
}
SHOPS = frozenset(
    {"supermarket", "bakery", "butcher", "bookshop", "kiosk", "mall", "hairdresser", "optician"}
    | {"florist", "convenience store", "department store", "travel agency", "greengrocer"}
    | {"pharmacy", "chemist", "cafe", "restaurant", "shop", "boutique", "tailor", "newsagent"}
)

_ACTIONS = {kind: actions for actions, kinds in ACTIONS.items() for kind in kinds}
_ROWS = {word: row for row in SYNONYMS for word in row}


def words_for(kind: str) -> list[str]:
    """The folded words that stand for a kind."""
    kind = fold(kind)
    return [*_ROWS.get(kind, (kind,)), *(word for word in BROADER if kind in BROADER[word])]


def actions_for(kinds: Sequence[str]) -> tuple[str, ...]:
    """The actions of the most telling kind that has any."""
    words = (word for kind in kinds for word in (kind, *words_for(kind)))
    return next((_ACTIONS[word] for word in words if word in _ACTIONS), ())


def noun_for(kind: str, *others: str) -> str:
    """What to call a place of some kinds: "theatre", "bicycle stand", "clothes shop"."""
    is_ware = "shop" in others and kind not in SHOPS
    return NOUNS.get(kind) or (f"{kind} shop" if is_ware else kind)
