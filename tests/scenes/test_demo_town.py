from townsfolk.scenes import DEMO_TOWN
from townsfolk.scenes.littlemere.plan import draw_town


def test_the_map_is_what_its_generator_draws():
    is_current = DEMO_TOWN.read_text(encoding="utf-8") == draw_town().to_xml()
    assert is_current, "run: python -m townsfolk.scenes.littlemere"
