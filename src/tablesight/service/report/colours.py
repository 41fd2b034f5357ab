"""Each side's colour, chosen as the page does in ui/sides.js."""

import re
from collections.abc import Iterable
from itertools import cycle

ON_DARK = {
    "red": "#ff6b5e",
    "blue": "#5cb3ff",
    "purple": "#c79bff",
    "orange": "#ffa057",
    "green": "#8fd96c",
    "pink": "#ff9bd0",
    "yellow": "#f2e56b",
    "white": "#f4f4f4",
}
"""The report's style sheet has a darker ink of each, for paper."""


def side_colours(sides: Iterable[str]) -> dict[str, str]:
    """A side that is named after a colour gets it, and the others share out the rest."""
    named = {side: next((c for c in ON_DARK if c in re.split(r"\W+", side.lower())), None) for side in sides}
    spare = cycle([colour for colour in ON_DARK if colour not in named.values()] or ["white"])
    return {side: colour or (next(spare) if side else "white") for side, colour in named.items()}
