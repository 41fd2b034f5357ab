"""Ortus Novae, basic rules 1.605."""

from tablesight.rules.ortus_novae.keys import SideKeys, UnitKeys
from tablesight.rules.ruleset import RuleSet

RULES = RuleSet()
RULES.unit_keys = UnitKeys
RULES.side_keys = SideKeys
