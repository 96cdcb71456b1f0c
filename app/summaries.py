"""A city in a few lines: as facts for programs, and as text for people."""

import textwrap
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from typing import Any

from townsfolk.city_db.edits.journal import Journal
from townsfolk.city_db.model import CityModel

_PARTS = ("found", "inferred", "skipped", "unreachable")
_WIDTH = 100
_LABEL = 13


def city_facts(model: CityModel) -> dict[str, Any]:
    return {
        "kind": "city",
        "scene": model.scene,
        "origin": [model.origin.longitude, model.origin.latitude] if model.origin else None,
        "credit": model.credit,
        "envs": dict(Counter(env.kind for env in model.envs)),
        "places": len(model.places),
        "levels": sorted(set(model.mesh.levels.tolist())),
        "triangles": len(model.mesh.triangles),
        **asdict(model.report),
    }


def city_text(model: CityModel) -> str:
    facts = city_facts(model)
    lines = [f"{model.scene}: {len(model.envs):,} ENVs and {facts['places']:,} places"]
    lines.append(labelled("ENVs", _counts(facts["envs"])))
    lines += [labelled(part.capitalize(), _counts(facts[part])) for part in _PARTS]
    lines += [labelled("Note", note) for note in model.report.notes]
    return "\n".join(lines)


def edit_facts(journal: Journal, ignored_columns: Sequence[str]) -> dict[str, Any]:
    return {
        "edits": len(journal.lines),
        "orphans": [{"edit": line.text, "cause": line.orphaned} for line in journal.orphans],
        "ignored_columns": ignored_columns,
    }


def edit_text(journal: Journal, ignored_columns: Sequence[str]) -> list[str]:
    orphans = journal.orphans
    counts = {"applied": len(journal.lines) - len(orphans), "orphaned, and kept": len(orphans)}
    lines = [labelled("Edits", _counts(counts))] if journal.lines else []
    lines += [labelled("Orphan", f"{line.text}: {line.orphaned}") for line in orphans]
    if ignored_columns:
        lines.append(labelled("Note", f"Ignored the columns {', '.join(ignored_columns)}."))
    return lines


def _counts(counts: Mapping[str, int]) -> str:
    return "; ".join(f"{label}: {n:,}" for label, n in counts.items() if n) or "nothing"


def labelled(label: str, text: str) -> str:
    return textwrap.fill(
        text, _WIDTH, initial_indent=label.ljust(_LABEL), subsequent_indent=" " * _LABEL
    )
