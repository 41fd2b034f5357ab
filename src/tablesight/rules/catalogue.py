"""Finds the rule sets: each sub-package of `rules` is one, and offers it as `RULES`."""

import difflib
import importlib
import pkgutil
from functools import cache

import tablesight.rules
from tablesight.errors import BadInputError
from tablesight.rules.ruleset import RuleSet


def rule_set_names() -> tuple[str, ...]:
    return _names_in(*tablesight.rules.__path__)


@cache
def _names_in(*folders: str) -> tuple[str, ...]:
    found = pkgutil.iter_modules(folders)
    return tuple(sorted(module.name.replace("_", "-") for module in found if module.ispkg))


def rule_set(name: str) -> RuleSet:
    names = rule_set_names()
    if name not in names:
        nearest = difflib.get_close_matches(name.lower(), names, n=1)
        guess = f' Did you mean "{nearest[0]}"?' if nearest else ""
        raise BadInputError(f'There are no rules named "{name}".{guess} Choose from: {", ".join(names)}.')
    rules: RuleSet = importlib.import_module(f"tablesight.rules.{name.replace('-', '_')}").RULES
    return rules
