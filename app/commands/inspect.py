"""`townsfolk inspect`: what was understood of a file."""

import json

from townsfolk.cities import open_city
from townsfolk.summaries import city_facts, city_text


def describe(file: str, *, as_json: bool) -> None:
    model = open_city(file)
    print(json.dumps(city_facts(model)) if as_json else city_text(model))
