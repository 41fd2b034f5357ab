"""Writes a lens in OpenCV's YAML, which `lens_files` and other tools read."""

from collections.abc import Sequence

from tablesight.calibration.lens import LENS_FILE_FORMAT, Lens


def lens_yaml(lens: Lens) -> bytes:
    (fx, fy), (cx, cy) = lens.focal, lens.centre
    sides = zip(("width", "height"), lens.picture_size or (), strict=False)
    lines = [
        "%YAML:1.0",
        "---",
        f"tablesight_format: {LENS_FILE_FORMAT}",
        *(f"image_{name}: {pixels}" for name, pixels in sides),
        *_matrix("camera_matrix", 3, (fx, 0, cx, 0, fy, cy, 0, 0, 1)),
        *_matrix("distortion_coefficients", 1, lens.distortion),
    ]
    return "".join(f"{line}\n" for line in lines).encode()


def _matrix(name: str, rows: int, numbers: Sequence[float]) -> list[str]:
    return [
        f"{name}: !!opencv-matrix",
        f"   rows: {rows}",
        f"   cols: {len(numbers) // rows}",
        "   dt: d",
        f"   data: [ {', '.join(repr(float(number)) for number in numbers)} ]",
    ]
