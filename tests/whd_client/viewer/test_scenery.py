"""A 3D scene's own looks in Chromium."""

from io import BytesIO

import numpy as np
from PIL import Image

from support.browser import Visitor
from support.programs import Program
from support.scenes import HEADER, block
from townsfolk.scenes.theatre.joinery import Look, flooring, group


def test_a_textured_floor_is_seen_through_the_roof_over_somebody(browser, tmp_path):
    floor = group("Room_Hall", flooring(Look("00ff00", 1.0), (0, 9), (0, 9), (0, 0)))
    shell = block("", (0, 9), (0, 9), (-0.1, 3))
    (tmp_path / "hall.wrl").write_text(HEADER + floor + shell)
    with Program("run", tmp_path / "hall.wrl", "--port", 0, "--no-browser") as program:
        visitor = Visitor(browser, width=500, height=400, reduced_motion="reduce")
        visitor.page.goto(program.address())
        visitor.page.get_by_text("hall", exact=True).wait_for()
        visitor.wait_for_rest()
        picture = np.asarray(Image.open(BytesIO(visitor.page.screenshot())).convert("RGB"), int)
        assert visitor.errors == []
        visitor.page.close()
    is_green = picture[..., 1] - picture[..., 0] > 100
    assert is_green.mean() > 0.05
