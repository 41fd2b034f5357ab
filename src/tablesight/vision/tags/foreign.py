"""Tells when a picture's tags are from another dictionary than the table file says."""

import numpy as np

from tablesight.vision.tags.reader import TagReader
from tablesight.vision.tags.squares import Pyramid, find_squares

# The largest of each family holds the smaller ones.
_FAMILIES = (
    "4X4_1000",
    "5X5_1000",
    "6X6_1000",
    "7X7_1000",
    "ARUCO_ORIGINAL",
    "ARUCO_MIP_36H12",
    "APRILTAG_16H5",
    "APRILTAG_25H9",
    "APRILTAG_36H10",
    "APRILTAG_36H11",
)
_CONVINCING = 2


def other_dictionary(pyramid: Pyramid, read_already: int) -> str | None:
    """The dictionary that reads clearly more tags than the table file's did."""
    squares = find_squares(pyramid)
    numbers = [{tag.number for tag in TagReader(name).read(pyramid, squares)} for name in _FAMILIES]
    best = int(np.argmax([len(found) for found in numbers]))
    if len(numbers[best]) < read_already + _CONVINCING:
        return None
    return _FAMILIES[best].replace("_1000", "_250") if max(numbers[best]) < 250 else _FAMILIES[best]
