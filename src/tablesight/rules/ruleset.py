"""What a game must supply."""

from tablesight.rules.keys import Keys


class RuleSet:
    unit_keys: type[Keys] = Keys
    terrain_keys: type[Keys] = Keys
    side_keys: type[Keys] = Keys
