"""The photograph with outlines and distances drawn on it, or a plain map if there is no photograph."""

import textwrap
from collections.abc import Callable, Sequence
from contextlib import suppress
from itertools import product
from pathlib import Path

import numpy as np
import shapely
from PIL import Image, ImageDraw, ImageFont

from tablesight.calibration.camera import Floats
from tablesight.errors import BadInputError
from tablesight.tabletop.distance import Gap
from tablesight.tabletop.pieces import Standing
from tablesight.tabletop.table import Table
from tablesight.vision.view import Pixels, View

_LONGER_SIDE = 2000
_SIDE_COLOURS = ("#ff8a70", "#6cc4ff", "#9be37f", "#e3a0ff", "#5fe8d5", "#ffb3d1")
_TAPE, _INK, _PAPER, _FELT = "#ffd84a", "#14161a", "#f2efe6", "#39503c"
# Those with the most scripts first. Pillow's own has only Latin letters.
_FONTS = ("Arial Unicode.ttf", "DejaVuSans.ttf", "segoeui.ttf", "Arial.ttf")


def save_annotated(
    path: Path,
    table: Table,
    standings: Sequence[Standing],
    ranges: Sequence[tuple[Standing, Standing, Gap]],
    picture: tuple[Pixels, View] | None,
    notes: Sequence[str],
    *,
    close_up: bool,
) -> None:
    shown = [piece for a, b, _ in ranges for piece in (a, b)] if close_up else standings
    extent = (
        shapely.union_all([piece.outline for piece in shown]) if close_up else shapely.box(0, 0, *table.size)
    )
    sheet = _Sheet(*_backdrop(table, extent.buffer(2 if close_up else 0.02 * max(table.size)), picture))
    colours = {side.name: _SIDE_COLOURS[i % len(_SIDE_COLOURS)] for i, side in enumerate(table.sides)}
    for standing in standings if picture is None else shown:
        sheet.outline(standing, colours.get(standing.piece.side, _PAPER))
    tapes = [
        sheet.tape(np.array([[*g.start, a.place.z], [*g.end, b.place.z]]), bold=close_up)
        for a, b, g in ranges
    ]
    for (_, _, between), tape in zip(ranges, tapes, strict=True):
        text = f"{between.distance:.2f} ±{between.error:.2f}" + (" in" if close_up else "")
        sheet.label(tape[3:-3], text, 64 if close_up else 19, _INK, _TAPE)
    for standing in shown:
        if close_up or standing.piece.kind == "unit":
            middle = sheet.project(np.array([[*standing.place.xy, standing.place.z]]))
            sheet.label(
                middle,
                standing.piece.name,
                40 if close_up else 15,
                colours.get(standing.piece.side, _PAPER),
                _INK,
            )
    what = "Edge to edge" if close_up else "Inches from each unit to its nearest enemy, edge to edge"
    image = sheet.with_caption([f"{what}. The truth is within the ± 99 times in 100.", *notes])
    try:
        image.save(path)
    except (ValueError, KeyError) as error:
        raise BadInputError(
            f"Can't save a picture as {path.name}: end the name with .png or .jpg."
        ) from error
    except OSError as error:
        raise BadInputError(
            f"Can't save {path}: {error.strerror or error}. Choose a folder that you can write in."
        ) from error


def _backdrop(
    table: Table, extent: shapely.Polygon, picture: tuple[Pixels, View] | None
) -> tuple[Image.Image, Callable[[Floats], Floats]]:
    """The part of the picture that shows `extent`, and where points of the table are on it."""

    def source(points: Floats) -> Floats:
        return picture[1].pixels_of(points) + 0.5 if picture else points[:, :2] * (1, -1)

    rim = shapely.get_coordinates(extent.segmentize(2))
    seen = source(np.column_stack([rim, np.zeros(len(rim))]))
    low, high = seen.min(axis=0), seen.max(axis=0)
    if picture:
        whole = np.array(picture[0].shape[1::-1])
        low, high = np.clip(low, 0, whole - 1), np.clip(high, 1, whole)
    scale = _LONGER_SIDE / (high - low).max()
    width, height = (max(round(side * scale), 1) for side in high - low)

    def project(points: Floats) -> Floats:
        return np.asarray((source(points) - low) * scale)

    if picture:
        photo = Image.fromarray(picture[0][..., ::-1])
        return photo.resize(
            (width, height), Image.Resampling.LANCZOS, (low[0], low[1], high[0], high[1])
        ), project
    image = Image.new("RGB", (width, height), _INK)
    corners = project(np.array([[0, table.size[1], 0], [table.size[0], 0, 0]]))
    ImageDraw.Draw(image).rectangle(corners.ravel().tolist(), _FELT)
    return image, project


def _font(size: int) -> ImageFont.FreeTypeFont | ImageFont.ImageFont:
    for name in _FONTS:
        with suppress(OSError):
            return ImageFont.truetype(name, size)
    return ImageFont.load_default(size)


class _Sheet:
    def __init__(self, image: Image.Image, project: Callable[[Floats], Floats]) -> None:
        self.image, self.project = image, project
        self.draw = ImageDraw.Draw(image)
        self.taken: list[shapely.Geometry] = []

    def _line(self, points: Floats, colour: str, width: int) -> None:
        for fill, wider in ((_INK, 3), (colour, 0)):
            self.draw.line(points.ravel().tolist(), fill, width + wider, joint="curve")

    def outline(self, standing: Standing, colour: str) -> None:
        rim = shapely.get_coordinates(standing.outline)
        points = self.project(np.column_stack([rim, np.full(len(rim), standing.place.z)]))
        self._line(points, colour, 3 if standing.piece.kind == "unit" else 1)
        if standing.piece.kind == "unit":
            self.taken.append(shapely.MultiPoint(points).convex_hull)

    def tape(self, ends: Floats, *, bold: bool) -> Floats:
        """Draws a straight line of the table, as the lens bends it. Returns points along it."""
        points = self.project(np.linspace(ends[0], ends[1], 17))
        self._line(points, _TAPE, 7 if bold else 2)
        for x, y in points[[0, -1]]:
            self.draw.circle((x, y), 10 if bold else 4, _TAPE, _INK)
        return points

    def label(self, places: Floats, text: str, size: int, colour: str, ground: str) -> None:
        """Puts the text at or near one of those places, without covering units or labels."""
        font = _font(size)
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
        if not boxes[best].intersects(shapely.Point(homes[best])) and ground == _TAPE:
            self._line(np.array([homes[best], spots[best]]), ground, 1)
        self.draw.rounded_rectangle(boxes[best].bounds, size // 4, ground)
        self.draw.text(tuple(spots[best]), text, colour, font, anchor="mm")

    def with_caption(self, sentences: Sequence[str]) -> Image.Image:
        lines = [
            line
            for sentence in sentences
            for line in textwrap.wrap(sentence, max(self.image.width // 15, 10))
        ]
        page = Image.new("RGB", (self.image.width, self.image.height + 34 * len(lines) + 24), _INK)
        page.paste(self.image)
        for i, line in enumerate(lines):
            ImageDraw.Draw(page).text((16, self.image.height + 12 + 34 * i), line, _PAPER, _font(25))
        return page
