import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from townsfolk.city_db.directions import Stretch, directions


def chain(*parts):
    """Stretches from (name, kind, step), one after another."""
    points = np.cumsum([(0, 0, 0), *(step for *_, step in parts)], axis=0, dtype=float)
    return [
        Stretch(name=name, kind=kind, points=points[row : row + 2])
        for row, (name, kind, _) in enumerate(parts)
    ]


def test_a_side_street_that_is_only_crossed_is_not_named():
    way = chain(
        *((name, "road", (x, 0, 0)) for name, x in [("Main", 90), ("Side", 8), ("Main", 40)])
    )
    assert directions(way, "walk") == ["Walk east along Main for 140 m."]


def test_flights_with_a_landing_are_told_once_however_short():
    flight = ("", "steps", (0, 3, 2))
    way = chain(("Main", "road", (90, 0, 0)), flight, ("", "path", (0, 2, 0)), flight)
    assert directions(way, "walk")[1:] == ["Turn left and take the steps up."]


def test_a_lift_is_told():
    way = chain(("Hall", "room", (40, 0, 0)), ("", "lift", (1, 0, -4)), ("", "path", (40, 0, 0)))
    assert directions(way, "walk")[1] == "Take the lift down."


PARTS = st.tuples(
    st.sampled_from(["", "A", "B"]),
    st.sampled_from(["road", "path", "steps", "square"]),
    st.tuples(st.integers(-99, 99), st.integers(-99, 99), st.just(0)),
)


@given(st.lists(PARTS, min_size=1, max_size=12))
def test_any_way_gives_sentences_and_no_more_than_it_has_parts(parts):
    told = directions(chain(*parts), "walk")
    assert 1 <= len(told) <= len(parts)
    assert told[0].startswith("Walk ")
    assert all(step[0].isupper() and step.endswith(".") and "  " not in step for step in told)
