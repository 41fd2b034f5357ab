import pytest

from tests.promises.surface import broken, frozen, surfaces

NAMES = ("commands", "openapi", "table-file", "answers")


@pytest.fixture(scope="module")
def today(tmp_path_factory):
    return surfaces(tmp_path_factory.mktemp("data"))


@pytest.mark.parametrize("name", NAMES)
def test_nothing_that_was_promised_has_gone(today, name):
    assert frozen(name)
    assert broken(frozen(name), today[name]) == []


def test_a_removal_or_a_new_demand_is_caught_and_an_addition_is_not():
    then = {"kit", "kit > --out", "kit > --out > required", "kit > --paper", "kit > --paper > optional"}
    assert (
        broken(then, then | {"kit > --ink", "kit > --ink > optional", "new", "new > a", "new > a > required"})
        == []
    )
    assert broken(then, then ^ {"kit > --out > required", "kit > --out > optional"}) == []
    assert broken(then, then - {"kit > --paper"}) == ["gone: kit > --paper"]
    assert broken(then, then ^ {"kit > --paper > required", "kit > --paper > optional"}) == [
        "gone: kit > --paper > optional"
    ]
    assert broken(then, then | {"kit > --ink", "kit > --ink > required"}) == ["newly required: kit > --ink"]
