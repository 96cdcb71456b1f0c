"""Rewrite the demo town's map and its bell."""

from townsfolk.scenes import DEMO_TOWN
from townsfolk.scenes.littlemere.bell import stroke
from townsfolk.scenes.littlemere.plan import draw_town

DEMO_TOWN.write_text(draw_town().to_xml(), encoding="utf-8", newline="\n")
DEMO_TOWN.with_name("bell.wav").write_bytes(stroke())
