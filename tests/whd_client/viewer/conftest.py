import inspect

import pytest

from support.browser import chromium


@pytest.hookimpl(tryfirst=True)
def pytest_pyfunc_call(pyfuncitem):
    """Run these tests outside the reactor, inside which Playwright cannot wait."""
    wanted = inspect.signature(pyfuncitem.obj).parameters
    pyfuncitem.obj(**{name: pyfuncitem.funcargs[name] for name in wanted})
    return True


@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser
