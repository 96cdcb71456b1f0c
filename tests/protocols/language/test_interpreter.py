import pytest
from hypothesis import given
from hypothesis import strategies as st

from townsfolk.protocols.errors import TownsfolkError
from townsfolk.protocols.language.interpreter import Run
from townsfolk.protocols.language.parser import parse


def start(*reactions, run=None):
    text = " ".join(f"Reaction: {reaction}" for reaction in reactions)
    (stimulus,) = parse(f"Stimulus: MSG_BUFFER go >$A {text} EndReact.").stimuli
    run = run or Run()
    run.trigger(stimulus, {"$A": "Ann"})
    return run


def sent(run):
    return [[word.value for word in message.words] for message in run.advance()]


TWO_WAITS = (
    "SERVER WAIT_FOR_UPDATE (First) >a",
    "X MSG_BUFFER first <a",
    "SERVER WAIT_FOR_UPDATE (Second) >b",
    "X MSG_INTEGER <b",
)


def test_sequential_reactions_wait_for_each_other():
    run = start(*TWO_WAITS)
    run.update("Second", [2])
    assert (sent(run), run.awaited) == ([], ["First"])
    run.update("First", [1])
    assert (sent(run), run.finished) == ([["first", 1], [2]], True)


def test_parallel_reactions_wait_only_for_their_variables_and_then_join():
    run = start(
        "SERVER COMMAND SET Parallel",
        *TWO_WAITS,
        "SERVER COMMAND SET Sequential",
        "X MSG_BUFFER both",
    )
    run.update("Second", [2])
    assert sent(run) == [[2]]
    run.update("First", [1])
    assert sent(run) == [["first", 1], ["both"]]


def test_an_emitted_stimulus_shares_fields_but_not_variables():
    run = start("SERVER WAIT_FOR_UPDATE (Age of <$A) >n", "SERVER REPLY <$A is <n.")
    run.advance()
    start("SERVER SET_VARIABLE >$A Mr <$A", "SERVER UPDATE (Age of ann) 7 <$A", run=run).advance()
    assert (run.reply, run.finished) == (["Ann", "is", 7, "."], True)


def test_a_map_in_a_reply_becomes_data():
    run = start("SERVER WAIT_FOR_UPDATE (F) >$Facts", "SERVER REPLY ok <$Facts")
    run.update("F", [{"metres": 3}, "more, which is ignored"])
    run.advance()
    assert (run.reply, run.data) == (["ok"], {"metres": 3})


@pytest.mark.parametrize(
    ("values", "cause"), [([1], "given 1 values, but 2"), ([1, "far"], ">y needs a number")]
)
def test_values_that_do_not_fit_fail_with_their_cause(values, cause):
    run = start("SERVER WAIT_FOR_UPDATE (F) >x >y")
    run.update("F", values)
    with pytest.raises(TownsfolkError, match=cause):
        run.advance()


@given(st.permutations(range(5)), st.sampled_from(["Sequential", "Parallel"]))
def test_the_order_of_updates_does_not_change_the_result(arrival, mode):
    waits = [f"SERVER WAIT_FOR_UPDATE (F {n}) >v{n}" for n in range(5)]
    run = start(f"SERVER COMMAND SET {mode}", *waits, "SERVER REPLY <v0 <v1 <v2 <v3 <v4")
    for n in arrival:
        assert not run.finished
        run.update(f"F {n}", [10 * n])
        run.advance()
    assert (run.reply, run.finished) == ([0, 10, 20, 30, 40], True)
