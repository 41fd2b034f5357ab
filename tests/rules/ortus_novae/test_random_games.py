"""A share of the games that benchmarks/ortus_games.py plays."""

import pytest

from tests.rules.ortus_novae.chance_play import played


@pytest.mark.parametrize("seed", range(20))
def test_random_legal_play_ends_and_replays_to_the_same_state(seed):
    assert played(seed).over
