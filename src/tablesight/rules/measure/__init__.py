"""Any game: ranges, sight and moves, with the rest left to the players."""

from tablesight.rules.measure.keys import UnitKeys
from tablesight.rules.ruleset import RuleSet

RULES = RuleSet()
RULES.unit_keys = UnitKeys
