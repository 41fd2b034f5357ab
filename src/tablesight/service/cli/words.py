"""How verdicts and bounds are put in the tables for people."""

import math

from tablesight.rules.words import shown

LEGAL_WORDS = {True: "yes", False: "no", None: "too close to call"}


def bound(error: float) -> str:
    """Rounded up, so that it never looks tighter than it is."""
    return f"± {math.ceil(shown(error) * 100 - 1e-6) / 100:.2f}"


def spot(x: float, y: float) -> str:
    return f"{shown(x):.2f}, {shown(y):.2f}"
