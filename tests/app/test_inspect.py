import json

import pytest

from support import mocap
from support.programs import townsfolk
from support.rigged import rigged, saved
from townsfolk.commands.inspect import describe


@pytest.mark.parametrize(
    ("data", "facts", "text"),
    [
        (saved(rigged(None)), {"kind": "body", "joints": 21, "skinned": True}, "by their shape"),
        (mocap.bvh().encode(), {"kind": "motion", "frames": 12, "fps": 10}, "12 frames at 10 fps"),
    ],
    ids=["body", "motion"],
)
def test_the_content_tells_what_a_file_is(tmp_path, capsys, data, facts, text):
    (path := tmp_path / "download.txt").write_bytes(data)
    describe(str(path), as_json=True)
    assert facts.items() <= json.loads(capsys.readouterr().out).items()
    describe(str(path), as_json=False)
    assert text in capsys.readouterr().out


def test_a_faulty_file_is_a_sentence_with_its_line(tmp_path):
    (path := tmp_path / "a.bvh").write_text(mocap.bvh().replace("OFFSET 0.000000", "OFFSET o", 1))
    result = townsfolk("inspect", path)
    assert (result.returncode, result.stdout) == (1, "")
    assert result.stderr == 'a.bvh, line 4: "o" is not a usable number. Correct it.\n'
