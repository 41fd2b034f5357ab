"""How verdicts and bounds are put in the tables for people."""

from tablesight.rules.words import shown, shown_bound

LEGAL_WORDS = {True: "yes", False: "no", None: "too close to call"}


def bound(error: float) -> str:
    return f"± {shown_bound(error):.2f}"


def spot(x: float, y: float) -> str:
    return f"{shown(x):.2f}, {shown(y):.2f}"
