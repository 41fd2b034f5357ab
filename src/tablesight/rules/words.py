"""Lengths and lists as players say them."""

from collections.abc import Sequence


def inches(length: float) -> str:
    """A measured length."""
    return f"{length:.2f} in"


def figure(length: float) -> str:
    """A length from the rules, which is usually whole."""
    return f"{round(length, 2):g} in"


def listed(names: Sequence[str]) -> str:
    if len(names) < 2:
        return "".join(names)
    return f"{', '.join(names[:-1])} and {names[-1]}"
