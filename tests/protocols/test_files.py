import pytest

from support.switchboard import Switchboard
from townsfolk.protocols import files
from townsfolk.protocols.connection import Connection
from townsfolk.protocols.errors import TownsfolkError
from townsfolk.protocols.serving import at_once

READER = """
Service: MSG_BUFFER read >$File  Answer: (Text)
Stimulus: MSG_BUFFER show >$File
Reaction: READER MSG_BUFFER read <$File
Reaction: SERVER WAIT_FOR_UPDATE (Text) >$Text
Reaction: SERVER REPLY <$Text
EndReact.
"""


def expand(data, referred):
    """Each word of a file that has a dot in it stands for another file."""
    return " ".join(
        word if "." not in word else expand(referred(word) or b"missing", referred)
        for word in data.decode().split()
    )


@pytest.fixture
def board(tmp_path, monkeypatch):
    async def read(job, name):
        return [await files.read_named(reader, job, name, at_once, expand)]

    monkeypatch.chdir(tmp_path)
    (tmp_path / "my art" / "parts").mkdir(parents=True)
    board, board.files = Switchboard(), files.NamedFiles()
    reader = board.join(Connection(kind="READER", protocol=READER, handlers={"read": read}))
    giver = Connection(kind="GIVER", protocol=files.PROTOCOL, handlers=board.files.handlers)
    board.console = board.join(giver)
    return board


def show(board, name):
    with board.files.named_in([order := f"show {name}"]):
        return board.order(order).text


@pytest.mark.parametrize("name", ["my art/a.wrl", '"my art/a.wrl"'])
def test_a_named_file_travels_with_what_it_refers_to(board, tmp_path, name):
    (tmp_path / "my art/a.wrl").write_text("one parts/b.wrl gone.png")
    (tmp_path / "my art/parts/b.wrl").write_text("two ./c.png a.joints.json")
    (tmp_path / "my art/a.joints.json").write_text("four")
    (tmp_path / "my art/c.png").write_text("three")
    assert show(board, name) == "one two three four missing"


def test_nothing_else_leaves_the_machine(board, tmp_path):
    for secret in ("outside.png", "my art/notes.json"):
        (tmp_path / secret).write_text("secret")
    (tmp_path / "my art/link.png").symlink_to(tmp_path / "outside.png")
    (tmp_path / "my art/a.wrl").write_text(
        f"../outside.png notes.json link.png {tmp_path}/outside.png"
    )
    assert show(board, "my art/a.wrl") == "missing missing missing missing"
    with board.files.named_in(["show a.wrl"]), pytest.raises(TownsfolkError, match="No order"):
        board.wait(board.console.call("asset", "file", "giver-1", "outside.png", "", "from", 0))


@pytest.mark.parametrize("name", ["b.wrl", "~nobody-at-all/b.wrl"])
def test_a_missing_file_is_named(board, name):
    assert show(board, name) == f"There is no file {name} where the order was given."


def test_a_client_that_sends_no_files_is_told_what_does(board):
    board.console = board.join(Connection(kind="VIEWER"))
    assert "townsfolk do --server" in board.order("show b.wrl").text
