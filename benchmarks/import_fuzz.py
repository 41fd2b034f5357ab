"""Imports spoilt copies of a game of each rule set. Any exception but a refusal ends the run.

Run from the checkout: python -m benchmarks.import_fuzz [FILES_A_RULE_SET]
"""

import random
import sys
import tempfile
from collections import Counter
from contextlib import closing
from pathlib import Path

from tablesight.rules.catalogue import rule_set_names
from tablesight.service.archive.bundle import export_game
from tablesight.service.store.database import Store
from tests.service.archive.bundles import fate, spoilt
from tests.service.saved_games import save_random


def main(count: int) -> None:
    for rules in rule_set_names():
        with tempfile.TemporaryDirectory() as folder, closing(Store(Path(folder))) as store:
            exported, rng = export_game(store, save_random(store, rules, steps=20)), random.Random(1)
            fates = Counter(fate(store, spoilt(exported, rng)) for _ in range(count))
            print(
                f"| {rules} | {count} | {fates['refused']} | {fates['called damaged']} | {fates['opened']} |"
            )


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 250)
