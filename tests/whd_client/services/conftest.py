import pytest

from support.onlooker import Onlooker
from support.switchboard import Town


@pytest.fixture
def town():
    return Town()


@pytest.fixture
def eye(town):
    return Onlooker(town)
