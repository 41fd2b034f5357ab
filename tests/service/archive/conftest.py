from contextlib import closing

import pytest

from tablesight.service.store.database import Store


@pytest.fixture
def store(tmp_path):
    with closing(Store(tmp_path / "data")) as opened:
        yield opened
