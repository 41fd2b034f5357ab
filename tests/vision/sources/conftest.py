import pytest


@pytest.fixture
def started():
    sources = []

    def start(source):
        sources.append(source)
        source.start()
        return source

    yield start
    for source in sources:
        source.stop()
