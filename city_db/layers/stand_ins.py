"""Places for a town whose files name none: its buildings or roads, called by their ids."""

from collections.abc import Sequence

from townsfolk.city_db.layers.layer import Thing
from townsfolk.city_db.model import Place
from townsfolk.city_db.osm.ways import level_of

SHORT_ID = 8  # characters of a long id that a name has at least


def stand_ins(things: Sequence[tuple[str, Thing]], kind: str, *, named: bool) -> list[Place]:
    """A place for each (identity, thing), found by its id and, if `named`, as "Building 12"."""
    short = _shortened([thing.id for _, thing in things])
    places = []
    for (identity, thing), label in zip(things, short, strict=True):
        use = thing.tags.get("building", "yes").replace("_", " ")
        places.append(
            Place(
                id=f"place/{identity}",
                name=f"{kind.capitalize()} {label}" if named else "",
                other_names=(thing.id,),
                kinds=tuple(dict.fromkeys((kind if use == "yes" else use, kind))),
                level=level_of(thing.tags) if kind == "street" else 0,
                shape=thing.shape,
            )
        )
    return places


def _shortened(ids: list[str]) -> list[str]:
    """Long ids, such as UUIDs, are cut to the least start that tells them all apart."""
    bare = [each.strip("{}") for each in ids]
    sizes = range(SHORT_ID, 2 * SHORT_ID)
    size = next((n for n in sizes if len({each[:n] for each in bare}) == len(set(bare))), None)
    return [each[:size].rstrip("-") if len(each) > 2 * SHORT_ID else each for each in bare]
