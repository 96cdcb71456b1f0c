import pytest
from hypothesis import given
from hypothesis import strategies as st

from townsfolk.protocols.delay import split_delay
from townsfolk.protocols.errors import TownsfolkError
from townsfolk.protocols.language.matching import matches
from townsfolk.protocols.language.parser import parse
from townsfolk.protocols.language.words import words_of


def splits(pattern, order):
    (stimulus,) = parse(f"Stimulus: MSG_BUFFER {pattern} EndReact.").stimuli
    return [list(found.values()) for found in matches(stimulus.pattern, words_of(order))]


@pytest.mark.parametrize(
    ("order", "name", "place"),
    [
        ("SEND  James TO Town Hall", "James", "Town Hall"),
        ("send James to Road to Nowhere", "James", "Road to Nowhere"),
        ('send "Back to Back" to "to"', "Back to Back", "to"),
        ("send James to Lange's Imbiss", "James", "Lange's Imbiss"),
        ("send James to 't Hoekje", "James", "'t Hoekje"),
        ("send James to 'Lange's Imbiss'", "James", "Lange's Imbiss"),
        ("send James to “Town Hall”.", "James", "Town Hall"),
        ('send James to "Café "Zur Post""', "James", 'Café "Zur Post"'),
        ('send James to Café "Zur Post"', "James", 'Café "Zur Post"'),
        ('send James to "Hotel « Lux » Nord"', "James", "Hotel « Lux » Nord"),
        ('send James to "„Alte“ Post"', "James", "„Alte“ Post"),
        ("send James to <b>$Name</b> (1)", "James", "<b>$Name</b> (1)"),
        ("send 007 to 60.17,24.94", "007", "60.17,24.94"),
    ],
)
def test_names_are_taken_as_they_were_meant(order, name, place):
    assert splits("send >$Name to >$Place", order)[0] == [name, place]


def test_a_number_slot_takes_only_finite_numbers():
    assert splits("at >x >y", "at -3 2.5e1") == [[-3, 25.0]]
    assert not any(splits("at >x", f"at {word}") for word in ("far", "nan", "1e999", "1_0"))


def test_a_value_that_is_no_text_is_one_word():
    assert splits("put >$A >$B", ["put", {"a": 1}, "x", "y"]) == [[{"a": 1}, "x y"]]


def test_many_variables_that_cannot_match_do_not_take_for_ever():
    pattern = " ".join(f">$V{n}" for n in range(20)) + " end"
    assert splits(pattern, "word " * 200) == []


def test_a_huge_order_is_refused():
    with pytest.raises(TownsfolkError, match="at most 500 words"):
        words_of("a " * 501)


@given(st.lists(st.text(st.characters(exclude_characters='"'), min_size=1), min_size=2, max_size=2))
def test_anything_in_quotes_comes_out_as_it_went_in(names):
    assert splits("send >$A to >$B", 'send "{}" to "{}"'.format(*names)) == [names]


@pytest.mark.parametrize(
    ("order", "delay"),
    [("at 30s: x", 30), ("AT 1,5 min:x", 90), ("at 2h: x", 7200), ("at 5: x", 5)],
)
def test_delays(order, delay):
    assert split_delay(order)[0] == delay
    assert split_delay(order)[1].strip() == "x"


def test_a_time_of_day_is_no_delay():
    assert split_delay("at 10:30 open") == (None, "at 10:30 open")
