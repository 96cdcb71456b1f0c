import pytest_twisted


@pytest_twisted.async_yield_fixture()
async def network():
    from support.sockets import Network  # not before pytest-twisted has installed the reactor

    network = Network()
    network.listen()
    yield network
    await network.close()
