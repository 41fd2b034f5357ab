import pytest

from tests.service.evening import Evening


@pytest.fixture
def evening(tmp_path):
    """Opens an `Evening` with a data folder of its own, and closes it after the test."""
    opened = []

    def open_evening(document=None, **options):
        opened.append(Evening(tmp_path, document, **options))
        return opened[-1]

    yield open_evening
    for each in opened:
        each.close()
