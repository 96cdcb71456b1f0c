"""The content that ships with townsfolk."""

from pathlib import Path

DEMO_TOWN = Path(__file__).with_name("demo.osm")  # Littlemere, drawn by `scenes.littlemere`
