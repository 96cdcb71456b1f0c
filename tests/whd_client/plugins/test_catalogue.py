import re

import numpy as np
import pytest

from support.figures import Bend, stick_figure
from support.needs import ROOT
from townsfolk.protocols.errors import TownsfolkError
from townsfolk.whd_client.animation import Hac, Situation, Skeleton, pose_all
from townsfolk.whd_client.plugins.catalogue import Catalogue

OPENING, MIRROR = re.findall(
    r"```python\n(.*?)```", (ROOT / "docs/animation.md").read_text("utf-8"), re.DOTALL
)


@pytest.fixture
def catalogue(tmp_path):
    (tmp_path / "mirror.py").write_text(MIRROR)
    catalogue = Catalogue()
    catalogue.add_folder(tmp_path)
    return catalogue


def test_the_opening_example_of_the_manual_runs():
    exec(OPENING, scope := {})
    assert scope["positions"].shape == (71, 3)


def test_the_documented_mirror_mirrors_until_the_other_leaves(catalogue):
    skeleton = Skeleton(stick_figure())
    ann = Hac(skeleton, [Bend(0.8, ("l_shoulder", "l_hip"))])
    james = Hac(skeleton, [catalogue.make("mirror", {"person": "Ann"})])

    def meet(distance):
        humans = [(james, Situation()), (ann, Situation(name="Ann", position=(distance, 0, 0)))]
        for _ in range(3):
            james.advance(0.3)
            poses = pose_all(humans, 0)
        return [dict(zip(skeleton.names, pose.rotations, strict=True)) for pose in poses]

    his, hers = meet(2)
    assert his["r_shoulder"] == pytest.approx(hers["l_shoulder"])
    assert his["r_shoulder"][0] == pytest.approx(np.sin(0.4))
    assert his["l_shoulder"][3] == his["r_hip"][3] == 1
    assert meet(50)[0]["r_shoulder"][3] == 1
    assert "mirror" in james.active


def test_broken_files_are_reported_and_the_rest_are_loaded(tmp_path):
    (tmp_path / "a_broken.py").write_text("def (")
    (tmp_path / "b_nameless.py").write_text(MIRROR.replace('name = "mirror"', ""))
    (tmp_path / "c_taken.py").write_text(MIRROR.replace('"mirror"', '"walking"'))
    (tmp_path / "d_sound.py").write_text(MIRROR)
    catalogue = Catalogue()
    catalogue.add_folder(tmp_path)
    assert set(catalogue.kinds) == {*Catalogue().kinds, "mirror"}
    causes = ("a_broken.*SyntaxError", "b_nameless.*has no name", "c_taken.*already")
    assert all(map(re.search, causes, catalogue.problems))
    assert len(catalogue.problems) == 3


def test_installed_plugins_are_found_by_entry_point(tmp_path, monkeypatch):
    (tmp_path / "looking_glass.py").write_text(MIRROR)
    (record := tmp_path / "looking_glass-1.dist-info").mkdir()
    (record / "METADATA").write_text("Name: looking-glass\nVersion: 1\n")
    (record / "entry_points.txt").write_text(
        "[townsfolk.plugins]\nmirror = looking_glass:Mirror\ngone = looking_glass:Gone\n"
    )
    monkeypatch.syspath_prepend(tmp_path)
    catalogue = Catalogue()
    catalogue.add_installed()
    assert catalogue.make("mirror", {"person": "Ann"}).person == "Ann"
    [problem] = catalogue.problems
    assert "looking_glass:Gone" in problem


@pytest.mark.parametrize(
    ("name", "fields", "told"),
    [
        ("miror", {}, "mirror, "),
        ("mirror", {}, "missing required field `person`"),
        ("mirror", {"person": "Ann", "persn": 1}, "persn.*It takes: person"),
    ],
)
def test_wrong_names_and_parameters_say_what_to_try(catalogue, name, fields, told):
    with pytest.raises(TownsfolkError, match=told):
        catalogue.make(name, fields)


def test_a_missing_folder_is_named(tmp_path):
    with pytest.raises(TownsfolkError, match="nowhere"):
        Catalogue().add_folder(tmp_path / "nowhere")
