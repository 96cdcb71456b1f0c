import tracemalloc

from hypothesis import given
from hypothesis import strategies as st

from support.switchboard import Switchboard
from townsfolk.protocols.connection import Connection
from townsfolk.server.topics import WINDOW


def follow(reader, table):
    """Apply and acknowledge frames until none comes."""
    while frames := reader.take("frame"):
        for frame in frames:
            if frame["snapshot"]:
                table.clear()
            for key in frame["remove"]:
                del table[key]
            table.update(frame["put"])
            reader.send("seen", topic="t")
    return table


@given(st.lists(st.tuples(st.sampled_from("abc"), st.integers(0, 90), st.booleans()), max_size=8))
def test_a_reader_who_joins_at_any_time_and_dawdles_ends_up_with_the_truth(script):
    board = Switchboard()
    writer, truth, readers = board.raw(), {}, []
    for key, changes, reads in script:
        readers.append((reader := board.raw(), {"stale": True}))
        reader.send("subscribe", topic="t")
        assert reader.inbox[-1]["snapshot"]
        for value in range(changes):
            writer.send("publish", topic="t", put={key: value})
            truth[key] = value
        if changes % 3 == 0:
            writer.send("publish", topic="t", remove=[key])
            truth.pop(key, None)
        if reads:
            follow(*readers[0])
    assert all(follow(reader, table) == truth for reader, table in readers)


def test_a_paused_reader_costs_no_memory_and_catches_up_by_snapshot():
    board = Switchboard()
    writer, tab = board.raw(), board.raw()
    tab.send("subscribe", topic="t")

    def publish(count):
        for n in range(count):
            writer.send("publish", topic="t", put={"k": [n, "x" * 1000]})
        return tracemalloc.get_traced_memory()[0]

    tracemalloc.start()
    try:
        before, after = publish(2 * WINDOW), publish(3000)  # five minutes of steps, 3 MB
    finally:
        tracemalloc.stop()
    assert after - before < 100_000
    for _ in tab.take("frame"):
        tab.send("seen", topic="t")
    (frame,) = tab.take("frame")
    assert (frame["snapshot"], frame["put"]["k"][0]) == (True, 2999)


def test_entries_go_with_their_publisher_and_no_other_can_remove_them():
    board = Switchboard()
    first, second, reader = board.raw(), board.raw(), board.raw()
    reader.send("subscribe", topic="t")
    first.send("publish", topic="t", put={"a": 1})
    second.send("publish", topic="t", put={"b": 2}, remove=["a"])
    table = follow(reader, {})
    assert table == {"a": 1, "b": 2}
    first.leave()
    assert follow(reader, table) == {"b": 2}


def test_a_second_reader_gets_no_change_before_its_snapshot():
    board, first, second = Switchboard(), [], []
    publisher = board.join(Connection(kind="A"))
    board.console.subscribe("t", first.append)
    board.settle()
    publisher.publish("t", {"k": 1})
    board.console.subscribe("t", second.append)
    board.settle()
    assert [frame.snapshot for frame in first] == [True, False, True]
    assert [(frame.snapshot, frame.put) for frame in second] == [(True, {"k": 1})]


def test_an_entry_that_breaks_a_reader_does_not_break_its_connection(caplog):
    board, frames = Switchboard(), []
    board.console.subscribe("t", lambda frame: [entry["x"] for entry in frame.put.values()])
    board.console.subscribe("t", frames.append)
    board.raw().send("publish", topic="t", put={"k": 5})
    assert frames[-1].put == {"k": 5}
    assert "A reader of the topic t broke down" in caplog.text
