"""Draws Littlemere, the demo town. `python -m townsfolk.scenes.littlemere` rewrites `demo.osm`."""
