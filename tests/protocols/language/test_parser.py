import contextlib
from importlib.resources import files

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from townsfolk.protocols.language.parser import parse
from townsfolk.protocols.language.syntax import Send, Variable, Wait
from townsfolk.protocols.language.tokens import ProtocolError

WHD = files("townsfolk.whd_client.services").joinpath("people.protocol").read_text()
HEAD = "Stimulus: MSG_BUFFER go >$A\n"


def test_a_stimulus_keeps_its_settings_and_stages():
    (stimulus,) = parse("""
        Stimulus: MSG_BUFFER race >$A
        Reaction: SERVER COMMAND SET Parallel Priority 8 Timeout 2.5
        Reaction: TRACK MSG_INTEGER <n
        Reaction: SERVER WAIT_FOR_UPDATE (Lane of <$A) >n
        Reaction: SERVER COMMAND SET Sequential
        Reaction: TRACK MSG_BUFFER one
        Reaction: TRACK MSG_BUFFER "two (2):"
        EndReact.
    """).stimuli
    assert (stimulus.priority, stimulus.timeout) == (8, 2.5)
    assert stimulus.stages == (
        (
            Send("TRACK", (Variable("n"),), integer=True),
            Wait(("Lane", "of", Variable("$A")), (Variable("n"),)),
        ),
        (Send("TRACK", ("one",)),),
        (Send("TRACK", ("two (2):",)),),
    )


@pytest.mark.parametrize(
    "resave",
    [
        lambda text: "\ufeff" + text.replace("\n", "\r\n"),
        lambda text: text.replace("\n", "\r"),
        lambda text: " ".join(line for line in text.splitlines() if not line.startswith("#")),
        lambda text: text.replace("Reaction:", "reaction:").replace("MSG_BUFFER", "msg_buffer"),
    ],
)
def test_layout_and_case_mean_nothing(resave):
    assert parse(resave(WHD)) == parse(WHD)


@pytest.mark.parametrize(
    ("text", "line", "column", "cause"),
    [
        ("go", 1, 1, "expected Stimulus:"),
        ("Version: 2", 1, 10, "only version 1"),
        (HEAD, 1, 1, "must end with EndReact."),
        (HEAD + HEAD, 2, 1, "stimulus of line 1 must end"),
        (HEAD + "  Reacton: X MSG_BUFFER a", 2, 3, "did you mean Reaction:"),
        (HEAD + "Reaction: X MSG_BUFER a", 2, 13, "did you mean MSG_BUFFER"),
        (HEAD + "Reaction: X MSG_BUFFER <A EndReact.", 2, 24, "did you mean <$A"),
        (HEAD + "Reaction: X MSG_BUFFER >$B", 2, 24, "expected a word or a <variable"),
        (HEAD + "Reaction: X MSG_BUFFER", 2, 13, "must follow MSG_BUFFER"),
        (HEAD + "Reaction: X MSG_INTEGER <$A", 2, 25, "takes one integer"),
        (HEAD + "Reaction: X MSG_INTEGER 1.5", 2, 25, "takes one integer"),
        (HEAD + 'Help: "open', 2, 7, "never closed"),
        (HEAD + "Reaction: SERVER WAIT_FOR_UPDATE (F >x", 2, 37, "closing )"),
        (HEAD + "Reaction: SERVER COMMAND SET Priority 12", 2, 39, "12 is not known"),
        (HEAD + "Reaction: SERVER COMMAND SET Timeout 0", 2, 38, "a timeout is over 0"),
        (HEAD + "Key: thing <$B", 2, 12, "has no value"),
        ("Stimulus: MSG_BUFFER >$A >$A EndReact.", 1, 26, "bound twice"),
        ("Service: MSG_BUFFER a\r\nService: MSG_BUFFER a >x", 2, 1, "second service"),
        (
            HEAD + "Reaction: SERVER COMMAND SET Parallel\n"
            "Reaction: SERVER SET_VARIABLE >a <b\nReaction: SERVER SET_VARIABLE >b <a EndReact.",
            3,
            34,
            "<b has no value",
        ),
    ],
)
def test_a_fault_is_told_with_line_and_column(text, line, column, cause):
    with pytest.raises(ProtocolError) as fault:
        parse(text)
    assert (fault.value.line, fault.value.column) == (line, column)
    assert cause in str(fault.value)


@settings(max_examples=300)
@given(st.integers(0, len(WHD)), st.integers(0, 30), st.text('<>$()"#:. \nax1', max_size=4))
def test_damage_is_only_ever_a_protocol_error(start, length, filling):
    damaged = WHD[:start] + filling + WHD[start + length :]
    with contextlib.suppress(ProtocolError):
        assert len(parse(damaged).stimuli) <= len(parse(WHD).stimuli)
