"""A photograph of the table, or a plain map, to draw on in the table's inches."""

import re
import textwrap
from collections.abc import Callable, Sequence
from contextlib import suppress
from itertools import product

import numpy as np
import shapely
from PIL import Image, ImageDraw, ImageFont

from tablesight.calibration.camera import Floats
from tablesight.tabletop.pieces import Piece, Standing
from tablesight.tabletop.table import Table
from tablesight.vision.view import Pixels

TAPE, INK, PAPER, FELT = "#ffd84a", "#14161a", "#f2efe6", "#39503c"
# The same as the page's, in ui/sides.js.
_SIDE_COLOURS = {
    "red": "#ff6b5e",
    "blue": "#5cb3ff",
    "purple": "#c79bff",
    "orange": "#ffa057",
    "green": "#8fd96c",
    "pink": "#ff9bd0",
    "yellow": "#f2e56b",
    "white": "#f4f4f4",
}
# Those with the most scripts first. Pillow's own has only Latin letters.
_FONTS = ("Arial Unicode.ttf", "DejaVuSans.ttf", "segoeui.ttf", "Arial.ttf")

Projection = Callable[[Floats], Floats]
"""From points of the table's frame to pixels."""


def colour_of(piece: Piece, table: Table) -> str:
    """A side that is named after a colour gets it, and the others share out the rest."""
    named = {
        side.name: next((c for c in _SIDE_COLOURS if c in re.split(r"\W+", side.name.lower())), None)
        for side in table.sides
    }
    if piece.side not in named:
        return PAPER
    spare = [colour for colour in _SIDE_COLOURS if colour not in named.values()] or ["white"]
    others = [side for side, colour in named.items() if colour is None]
    return _SIDE_COLOURS[named[piece.side] or spare[others.index(piece.side) % len(spare)]]


def sheet_of(
    table: Table,
    extent: shapely.Polygon,
    photo: tuple[Pixels, Projection] | None,
    longer_side: int,
    aspect: float | None = None,
) -> "Sheet":
    """The part of the picture that shows `extent`. With an `aspect`, it is widened or heightened to that."""

    def source(points: Floats) -> Floats:
        return photo[1](points) + 0.5 if photo else points[:, :2] * (1, -1)

    rim = shapely.get_coordinates(extent.segmentize(2))
    seen = source(np.column_stack([rim, np.zeros(len(rim))]))
    low, high = seen.min(axis=0), seen.max(axis=0)
    if aspect:
        span = max((high - low) / (aspect, 1)) * np.array([aspect, 1])
        low = (low + high - span) / 2
        if photo:
            low = np.maximum(np.minimum(low, photo[0].shape[1::-1] - span), 0)
        high = low + span
    if photo:
        whole = np.array(photo[0].shape[1::-1])
        low, high = np.clip(low, 0, whole - 1), np.clip(high, 1, whole)
    scale = longer_side / (high - low).max()
    width, height = (max(round(side * scale), 1) for side in high - low)

    def project(points: Floats) -> Floats:
        return np.asarray((source(points) - low) * scale)

    if photo:
        box = (low[0], low[1], high[0], high[1])
        image = Image.fromarray(photo[0][..., ::-1]).resize((width, height), Image.Resampling.LANCZOS, box)
        return Sheet(image, project)
    image = Image.new("RGB", (width, height), INK)
    corners = project(np.array([[0, table.size[1], 0], [table.size[0], 0, 0]]))
    ImageDraw.Draw(image).rectangle(corners.ravel().tolist(), FELT)
    return Sheet(image, project)


def font_of(size: int) -> ImageFont.FreeTypeFont | ImageFont.ImageFont:
    for name in _FONTS:
        with suppress(OSError):
            return ImageFont.truetype(name, size)
    return ImageFont.load_default(size)


class Sheet:
    def __init__(self, image: Image.Image, project: Projection) -> None:
        self.image, self.project = image, project
        self.draw = ImageDraw.Draw(image, "RGBA")
        self.taken: list[shapely.Geometry] = []

    def line(self, points: Floats, colour: str, width: int) -> None:
        for fill, wider in ((INK, 3), (colour, 0)):
            self.draw.line(points.ravel().tolist(), fill, width + wider, joint="curve")

    def outline(self, standing: Standing, colour: str) -> None:
        rim = shapely.get_coordinates(standing.outline)
        points = self.project(np.column_stack([rim, np.full(len(rim), standing.place.z)]))
        self.line(points, colour, 3 if standing.piece.kind == "unit" else 1)
        if standing.piece.kind == "unit":
            self.taken.append(shapely.MultiPoint(points).convex_hull)

    def tape(self, ends: Floats, *, bold: bool) -> Floats:
        """Draws a straight line of the table, as the lens bends it. Returns points along it."""
        points = self.project(np.linspace(ends[0], ends[1], 17))
        self.line(points, TAPE, 7 if bold else 2)
        for x, y in points[[0, -1]]:
            self.draw.circle((x, y), 10 if bold else 4, TAPE, INK)
        return points

    def label(self, places: Floats, text: str, size: int, colour: str, ground: str) -> None:
        """Puts the text at or near one of those places, without covering units or labels."""
        font = font_of(size)
        text = textwrap.shorten(text, 40, placeholder="…")
        half = np.array([self.draw.textlength(text, font) / 2 + size / 3, size * 0.7])
        steps = np.array(list(product((0, -0.6, 0.6, -1.2, 1.2), (0, 1.3, -1.3, 2.4, -2.4, 3.6, -3.6))))
        homes = np.repeat(places, len(steps), axis=0)
        spots = np.clip(
            homes + np.tile(steps * half, (len(places), 1)), half, np.array(self.image.size) - half
        )
        astray = np.linalg.norm(spots - homes, axis=1) + 0.05 * np.linalg.norm(
            homes - places.mean(axis=0), axis=1
        )
        boxes = shapely.box(*(spots - half).T, *(spots + half).T)
        covered = shapely.area(shapely.intersection(boxes, shapely.union_all(self.taken)))
        best = int(np.argmin(np.nan_to_num(covered) + 4 * astray))
        self.taken.append(boxes[best])
        if not boxes[best].intersects(shapely.Point(homes[best])) and ground == TAPE:
            self.line(np.array([homes[best], spots[best]]), ground, 1)
        self.draw.rounded_rectangle(boxes[best].bounds, size // 4, ground)
        self.draw.text(tuple(spots[best]), text, colour, font, anchor="mm")

    def with_caption(self, sentences: Sequence[str]) -> Image.Image:
        lines = [
            line
            for sentence in sentences
            for line in textwrap.wrap(sentence, max(self.image.width // 15, 10))
        ]
        page = Image.new("RGB", (self.image.width, self.image.height + 34 * len(lines) + 24), INK)
        page.paste(self.image)
        for i, line in enumerate(lines):
            ImageDraw.Draw(page).text((16, self.image.height + 12 + 34 * i), line, PAPER, font_of(25))
        return page
