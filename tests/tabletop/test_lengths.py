import math
import random
from contextlib import suppress

import pytest
from pydantic import TypeAdapter, ValidationError

from tablesight.errors import BadInputError
from tablesight.tabletop.lengths import Length, Size, Span, parse_length

SPELLINGS = {
    12: [
        12,
        12.0,
        "12",
        " 12 ",
        '12"',
        "12\u201d",
        "12\u2033",
        "12''",
        "12 IN.",
        "1 ft",
        "1\u2019",
        "+1.2e1",
    ],
    1: ["25.4mm", "25,4 MM", "2.54\u00a0cm", "0,0254 m", "25.400 mm", "\uff11 inch", "1 Zoll"],
    1.5: ["1 1/2 in", "1-1/2", "1\u00bd", '1 \u00bd"', "3/2", "1,5", "1.500", "1,5000"],
    2.5: ["\u0662\u066b\u0665", "\u0968.\u096b", "\u200f2.5\u200b", "\ufeff2\u00b9\u2044\u2082"],
    18: ["1 1/2 ft", "1,5'", "1'6\"", "1' - 6\"", "1\u20196\u201d"],
    1000.5: ["1.000,5", "1,000.5", "1\u202f000,5", "\u0661.\u0660\u0660\u0660,\u0665"],
    0.125: ["1/8", "\u215b in", ".125", "0,125"],
    54.5: ["4 ft 6.5 in", "4'6 1/2\"", "4' 6,5"],
    -1.5: ["-1 1/2", "\u22121.5", "\u2013 1,5"],
    50: ["1 270 mm", "1,270.0 mm", "1.270,0 mm", "1270 millimetres"],
}


@pytest.mark.parametrize(("inches", "typed"), [(k, v) for k, all_ways in SPELLINGS.items() for v in all_ways])
def test_every_spelling(inches, typed):
    assert parse_length(typed) == pytest.approx(inches)


@pytest.mark.parametrize(
    ("typed", "why"),
    [
        (math.nan, "NaN"),
        ("nan", "NaN"),
        (-math.inf, "Infinity"),
        ("1e999", "Infinity"),
        (True, "true is not a length"),
        (10**400, "too long"),
        ("1,234", "ambiguous.*1.2340 or 1234"),
        ("1.200 mm", "ambiguous"),
        ("\u0661,\u0660\u0660\u0660", "ambiguous"),
        ("11/2 in", "ambiguous.*1 1/2 or 5.5"),
        ("1'200", "not a length"),
        ("3 furlongs", "unknown unit 'furlongs'"),
        *(
            (typed, "not a length")
            for typed in ["", "mm", "1/0", "1 2", "3-4", "1.2.3", "1 3/2", "4 ft 6 cm"]
        ),
        *((typed, "not a length") for typed in [None, [1], "4 x 6", "--1", "1_000", "2\u00b2", "9" * 5000]),
    ],
    ids=lambda value: repr(value)[:20],
)
def test_refused_by_name(typed, why):
    with pytest.raises(BadInputError, match=why):
        parse_length(typed)


def test_the_types_differ_in_sign():
    assert TypeAdapter(Length).validate_python("-2,54 cm") == pytest.approx(-1)
    assert TypeAdapter(Span).validate_json('"0 mm"') == 0
    for kind, value, why in [(Size, 0, "zero"), (Size, -1, "negative"), (Span, "-1 mm", "negative")]:
        with pytest.raises(ValidationError, match=why):
            TypeAdapter(kind).validate_python(value)


def test_random_text_gives_a_finite_length_or_a_message():
    rng = random.Random(1)
    parts = [*"0123456789.,/-+ e'\"\u00bd\u0663\u00b2", "mm", "ft", "in", "000", "inf"]
    for _ in range(20_000):
        with suppress(BadInputError):
            assert math.isfinite(parse_length("".join(rng.choices(parts, k=rng.randint(1, 8)))))
