import random
import tracemalloc

import pytest

from support.switchboard import Switchboard
from townsfolk.protocols.connection import Connection
from townsfolk.protocols.errors import TownsfolkError
from townsfolk.server.clock import LOCK_STEP
from townsfolk.server.requests import WINDOW

ECHO = """
Service: MSG_BUFFER repeat >$Text
Answer: (Echo)

Stimulus: MSG_BUFFER echo >$Text
Reaction: SERVER COMMAND SET Timeout 2
Reaction: CAVE MSG_BUFFER repeat <$Text
Reaction: SERVER WAIT_FOR_UPDATE (Echo) >$Back
Reaction: SERVER REPLY <$Text became <$Back
EndReact.

Stimulus: MSG_BUFFER shout >$Text
Reaction: SERVER COMMAND SET Priority 9
Reaction: CAVE MSG_BUFFER repeat <$Text
EndReact.

Stimulus: MSG_BUFFER listen
Reaction: SERVER WAIT_FOR_UPDATE (Silence)
EndReact.
"""


@pytest.fixture
def board():
    return Switchboard()


@pytest.fixture
def cave(board):
    return board.raw(kind="cave", protocol=ECHO)


def test_a_thousand_orders_at_once_never_mix(board, cave):
    ends = [board.begin(f"echo w{n}") for n in range(1000)]
    shuffle = random.Random(1).shuffle
    while requests := cave.take("request"):
        shuffle(requests)
        for request in requests:
            values = [request["args"]["Text"].upper()]
            cave.send("answer", request=request["request"], values=values)
    assert [end[0].text for end in ends] == [f"w{n} became W{n}" for n in range(1000)]


def test_every_message_of_a_run_names_version_run_and_asker(board, cave):
    asker = board.raw(kind="tourist")
    asker.send("order", id=4, body="echo a", by="somebody-else")
    (request,) = cave.take("request")
    cave.send("answer", request=request["request"], values=["b"])
    messages = [*asker.take("accepted"), request, *asker.take("ended")]
    assert [(m["v"], m["run"], m["by"]) for m in messages] == [(1, 1, "tourist-1")] * 3


def test_a_higher_priority_overtakes_the_queue(board, cave):
    for n in range(WINDOW + 3):
        board.begin(f"echo {n}")
    board.begin("shout now")
    cave.send("answer", request=cave.take("request")[0]["request"], values=["x"])
    assert [request["args"] for request in cave.take("request")] == [{"Text": "now"}]


def test_a_hanging_service_is_named_and_nobody_else_waits(board, cave):
    ends = [board.begin(f"echo {n}") for n in range(3 * WINDOW)]
    assert board.order("help").status == "done"
    assert not any(ends)
    board.pass_time(2.6)
    assert {end[0].text for end in ends} == {
        'The service "repeat" of cave-1 did not answer within 2 s.'
    }
    assert len(cave.take("withdrawn")) == len(cave.take("request"))


def test_a_long_queue_that_moves_does_not_time_out(board, cave):
    ends = [board.begin(f"echo {n}") for n in range(5 * WINDOW)]
    while requests := cave.take("request"):
        board.pass_time(1.5)
        for request in requests:
            cave.send("answer", request=request["request"], values=["x"])
    assert {end[0].status for end in ends} == {"done"}


def test_a_service_that_leaves_in_mid_request_is_named(board, cave):
    end = board.begin("echo a")
    cave.leave()
    assert end[0].text == 'The service "repeat" of cave-1 left before it had answered.'
    assert "No client understands" in board.order("echo a").text


def test_a_wait_that_nobody_answers_has_a_limit(board, cave):
    assert board.order("listen").text == "Nobody updated (Silence) within 15 s."


def test_a_refusal_reaches_the_asker_with_its_cause(board, cave):
    end = board.begin("echo a")
    cave.send("refusal", request=cave.take("request")[0]["request"], cause="Too deep.")
    assert (end[0].status, end[0].text) == ("failed", "Too deep.")


def test_an_action_is_limited_in_simulated_time_only(board, cave):
    end = board.begin("echo a")
    cave.send("started", request=cave.take("request")[0]["request"], limit=30)
    board.pass_time(600)
    assert not end
    board.broker.clock.run(LOCK_STEP)
    board.pass_time(0.001)
    assert (end[0].time, end[0].status) == (30, "failed")
    assert "30 s of simulated time" in end[0].text


def test_cancelling_withdraws_the_request_and_a_late_answer_is_ignored(board, cave):
    asker = board.raw()
    asker.send("order", id=1, body="echo a")
    asker.send("cancel", id=1)
    cave.send("answer", request=cave.take("withdrawn")[0]["request"], values=["x"])
    assert [end["status"] for end in asker.take("ended")] == ["cancelled"]
    assert not cave.take("error")


def test_only_the_provider_can_answer_or_emit_in_a_run(board, cave):
    end, stranger = board.begin("echo a"), board.raw()
    (request,) = cave.take("request")
    stranger.send("answer", request=request["request"], values=["forged"])
    stranger.send("order", run=request["run"], body="listen")
    assert not end
    assert "was sent no request" in stranger.take("error")[0]["cause"]


def test_a_timed_order_is_given_at_its_time(board):
    board.broker.clock.run(LOCK_STEP)
    assert board.order("at 12.3s: help").time == 12.3


def test_integer_stimuli_and_services(board):
    protocol = """
        Service: MSG_INTEGER >n  Answer: (Square)
        Stimulus: MSG_INTEGER 0  Reaction: SERVER REPLY nothing  EndReact.
        Stimulus: MSG_INTEGER >n
        Reaction: MATHS MSG_INTEGER <n
        Reaction: SERVER WAIT_FOR_UPDATE (Square) >square
        Reaction: SERVER REPLY <square
        EndReact.
    """
    handlers = {"integer": lambda _, n: [n * n]}
    board.join(Connection(kind="MATHS", protocol=protocol, handlers=handlers))
    assert [board.order(body).text for body in (0, 7, "-3")] == ["nothing", "49", "9"]
    assert board.order("2.5").status == "failed"


def test_a_handler_that_crashes_fails_only_its_order(board):
    handlers = {"repeat": lambda _, text: [10 // int(text)]}
    board.join(Connection(kind="CAVE", protocol=ECHO, handlers=handlers))
    assert "ZeroDivisionError" in board.order("echo 0").text
    assert board.wait(board.console.call("repeat", "5")) == [2]
    with pytest.raises(TownsfolkError, match='No client offers a service for "sing"'):
        board.wait(board.console.call("sing"))


def test_a_missing_kind_of_client_is_named(board):
    board.raw(kind="other", protocol=ECHO)
    assert board.order("echo a").text == 'No CAVE client is connected to answer "repeat a".'


def test_a_call_can_allow_more_time(board, cave):
    asker = board.raw()
    asker.send("call", id=1, words=["repeat", "a"], timeout=100)
    board.pass_time(99)
    assert not asker.take("ended")
    board.pass_time(2)
    assert "within 100 s" in asker.take("ended")[0]["text"]


def test_an_order_that_cannot_be_read_still_ends(board, cave):
    with pytest.raises(TownsfolkError, match="maps whose keys are text"):
        board.wait(board.console.call("repeat", {1: 2}))
    asker = board.raw()
    asker.send("order", id=1, body="echo a")
    for id_ in (1, 2):  # the first is under way, and stays so
        asker.send("order", id=id_, body=None)
    assert [(end["id"], end["status"]) for end in asker.take("ended")] == [(2, "failed")]


def test_an_answer_that_cannot_be_read_fails_its_order_at_once(board, cave):
    end = board.begin("echo a")
    cave.send("answer", request=cave.take("request")[0]["request"], values="no list")
    assert end[0].text.startswith('The service "repeat" of cave-1 answered wrongly.')


def test_a_refusal_without_a_cause_names_the_service(board, cave):
    end = board.begin("echo a")
    cave.send("refusal", request=cave.take("request")[0]["request"], cause="")
    assert end[0].text == 'The service "repeat" of cave-1 refused.'


def test_a_handler_may_return_a_single_value(board):
    board.join(Connection(kind="CAVE", protocol=ECHO, handlers={"repeat": lambda _, text: text}))
    assert board.order("echo hello").text == "hello became hello"


@pytest.mark.parametrize("debug", ["", "1"])
def test_a_traceback_is_logged_only_for_debugging(board, caplog, monkeypatch, debug):
    monkeypatch.setenv("TOWNSFOLK_DEBUG", debug)
    board.join(Connection(kind="CAVE", protocol=ECHO, handlers={"repeat": lambda *_: 1 / 0}))
    board.order("echo a")
    assert "The service repeat broke down" in caplog.text
    assert ("Traceback" in caplog.text) == bool(debug)


def test_ended_orders_leave_nothing_with_the_clock(board, cave):
    asker = board.raw()

    def churn(times):
        for _ in range(times):
            asker.send("order", id=1, body="at 99h: help")
            asker.send("cancel", id=1)
            asker.send("order", id=2, body="echo a")
            request = cave.take("request")[0]["request"]
            for limit in (1e6, 2e6):
                cave.send("started", request=request, limit=limit)
            cave.send("answer", request=request, values=["b"])
            asker.inbox.clear()
        return tracemalloc.get_traced_memory()[0]

    tracemalloc.start()
    try:
        before, after = churn(100), churn(200)
    finally:
        tracemalloc.stop()
    assert after - before < 100_000


def test_a_text_that_keeps_doubling_fails_its_order(board):
    doubling = "Reaction: SERVER SET_VARIABLE >$A <$A <$A\n" * 20
    board.raw(protocol=f"Stimulus: MSG_BUFFER grow >$A {doubling} EndReact.")
    assert "at most 10,000 characters" in board.order("grow a").text
