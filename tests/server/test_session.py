import msgspec
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from support.switchboard import RawClient, Switchboard
from townsfolk.protocols.encoding import FromClient
from townsfolk.server.access import Access


@pytest.mark.parametrize(
    ("message", "cause"),
    [
        ({"type": "order", "body": "help"}, "must be hello"),
        ({"type": "hello", "v": 2}, "version 2"),
        ({"type": "hello"}, "demands a token"),
        ({"type": "hello", "token": "guess"}, "token is wrong"),
        ({"type": "hello", "token": "secret", "kind": "server"}, "broker's own"),
        ({"type": "hello", "token": "secret", "protocol": "\n  oops"}, "line 2, column 3"),
    ],
)
def test_a_bad_greeting_is_refused_for_good(message, cause):
    client = RawClient(Switchboard(Access(token="secret")))
    client.send(**message)
    (error,) = client.inbox
    assert cause in error["cause"]
    assert (error["fatal"], client.open) == (True, False)


def test_a_link_that_says_nothing_is_closed():
    board = Switchboard()
    client = RawClient(board)
    board.pass_time(16)
    assert not client.open


def publishing(value):
    return msgspec.msgpack.encode({"type": "publish", "topic": "t", "put": {"k": value}})


@pytest.mark.parametrize(
    ("payload", "binary"),
    [
        (b"{", False),
        (b'{"type": "dance"}', False),
        (b'{"type": "hello"}', False),
        (b'{"type": "order", "body": null}', False),
        (b'{"type": "publish", "topic": "t", "put": {"k": 99999999999999999999999}}', False),
        (b'{"type": "call", "id": 1, "words": ' + b"[" * 9999 + b"]" * 9999 + b"}", False),
        (b"\xc1", True),
        (publishing({None: 1}), True),
        (publishing(msgspec.msgpack.Ext(1, b"")), True),
    ],
    ids=range(9),
)
def test_a_bad_message_harms_only_its_sender(payload, binary):
    board = Switchboard()
    sender, bystander = board.raw(), board.raw()
    bystander.send("subscribe", topic="t")
    bystander.inbox.clear()
    sender.send_bytes(payload, binary=binary)
    assert len(sender.take("error")) == 1
    assert (bystander.open, bystander.inbox) == (True, [])
    assert board.order("help").status == "done"


VALUES = st.sampled_from(
    [0, 1, 2, "t", "help", "at 1s: help", ["explain", 1], ["a", "b"], {"k": 1}]
)
FIELDS = {kind.__name__.lower(): kind.__struct_fields__ for kind in FromClient.__args__}
MESSAGES = st.sampled_from(sorted(FIELDS)).flatmap(
    lambda kind: st.fixed_dictionaries(
        {"type": st.just(kind)}, optional=dict.fromkeys(FIELDS[kind][1:], VALUES)
    )
)


@settings(max_examples=150)
@given(st.lists(MESSAGES, max_size=20))
def test_no_run_of_messages_surprises_the_broker(messages):
    board = Switchboard()
    client = board.raw()
    for message in messages:
        client.send(**message)
    assert not [error for error in client.take("error") if "could not handle" in error["cause"]]
    client.leave()
    assert board.order("list clients").text.split()[::2] == ["server-1", "console-1"]


def test_a_client_ignores_a_type_of_message_that_it_does_not_know():
    board = Switchboard()
    board.console.received(b'{"type": "weather", "sky": "blue"}', binary=False)
    assert board.order("help").status == "done"
