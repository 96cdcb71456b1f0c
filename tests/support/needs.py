"""Things outside the repository that some tests need. Without them, those tests skip."""

import shutil
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
SHARED = ROOT.parent / "shared"


def shared(path):
    if not (SHARED / path).exists():
        pytest.skip(f"needs ../shared/{path}")
    return SHARED / path


def program(*names):
    for name in names:
        if found := shutil.which(name):
            return found
    pytest.skip(f"needs {names[0]} on PATH")
