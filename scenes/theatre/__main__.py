"""`python -m townsfolk.scenes.theatre` writes the Theatre's interior again."""

from townsfolk.scenes import THEATRE_INTERIOR
from townsfolk.scenes.theatre.interior import draw

THEATRE_INTERIOR.write_text(draw(), "utf-8", newline="\n")
