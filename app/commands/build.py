"""`townsfolk build`: from a map to a stored city, and a report."""

import json
import time
from pathlib import Path

from townsfolk.cities import build_with_progress
from townsfolk.city_db.store import save_city
from townsfolk.summaries import city_facts, city_text


def build_and_report(source: Path, output: str, *, as_json: bool) -> None:
    began = time.monotonic()
    model = build_with_progress(source)
    save_city(model, output)
    seconds = round(time.monotonic() - began, 1)
    if as_json:
        print(json.dumps(city_facts(model) | {"seconds": seconds}))
    else:
        print(f"{city_text(model)}\nBuilt and saved in {seconds} s.")
