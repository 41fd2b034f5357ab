import io
import random
import struct
import sys
import zlib
from contextlib import suppress
from types import SimpleNamespace

import cv2
import numpy as np
import pytest
from PIL import ExifTags, Image

from tablesight.errors import BadInputError
from tablesight.vision.pictures import decode_picture, read_picture

# Four colours, so that every turn and mirror differs.
QUARTERS = np.array([[[200, 40, 40], [40, 200, 40]], [[40, 40, 200], [220, 220, 220]]], np.uint8)
PIXELS = QUARTERS.repeat(32, axis=0).repeat(48, axis=1)
GREY = cv2.cvtColor(PIXELS, cv2.COLOR_BGR2GRAY)
START_OF_A_HEIC = b"\0\0\0\x18ftypheic\0\0\0\0mif1heic"


def saved(kind, mode="RGB", pixels=PIXELS, **options):
    file = io.BytesIO()
    Image.fromarray(pixels[..., ::-1]).convert(mode).save(file, kind, **options)
    return file.getvalue()


def encoded(suffix, pixels):
    written, data = cv2.imencode(suffix, pixels)
    assert written
    return bytes(data)


def assert_shows(data, expected=PIXELS):
    pixels = decode_picture(data, "photo.jpg").pixels
    assert (pixels.shape, pixels.dtype, pixels.flags.c_contiguous) == (PIXELS.shape, np.uint8, True)
    assert np.abs(pixels.astype(int) - np.atleast_3d(expected)).mean() < 6


@pytest.mark.parametrize(
    ("kind", "mode"),
    [
        *[("JPEG", "RGB"), ("JPEG", "CMYK"), ("PNG", "RGBA"), ("WEBP", "RGB")],
        *[("TIFF", "CMYK"), ("BMP", "RGB"), ("GIF", "RGB")],
    ],
)
def test_any_common_format_whatever_its_suffix(kind, mode):
    assert_shows(saved(kind, mode))


def test_grey_and_deep_pictures():
    assert_shows(saved("JPEG", "L", progressive=True), GREY)
    for suffix in (".png", ".tiff"):
        assert_shows(encoded(suffix, PIXELS.astype(np.uint16) * 257))
        assert_shows(encoded(suffix, GREY.astype(np.uint16) * 257), GREY)
    assert_shows(encoded(".png", GREY.astype(np.uint16) * 16), GREY)
    assert_shows(encoded(".tiff", GREY.astype(np.float32) / 255), GREY)


def test_transparent_paper_is_white():
    assert_shows(encoded(".png", np.zeros((*GREY.shape, 4), np.uint8)), 255)


STORED_AS = {
    1: PIXELS,
    2: PIXELS[:, ::-1],
    3: PIXELS[::-1, ::-1],
    4: PIXELS[::-1],
    5: PIXELS.swapaxes(0, 1),
    6: np.rot90(PIXELS),
    7: PIXELS[::-1, ::-1].swapaxes(0, 1),
    8: np.rot90(PIXELS, -1),
}


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "WEBP", "TIFF"])
def test_every_exif_turn_and_mirror(kind):
    for orientation, stored in STORED_AS.items():
        exif = Image.Exif()
        exif[ExifTags.Base.Orientation] = orientation
        assert_shows(saved(kind, pixels=stored, exif=exif))


@pytest.mark.parametrize(("written", "focal"), [(26, 26), (0, None), ("wide", None)])
def test_the_focal_length_comes_from_exif(tmp_path, written, focal):
    exif = Image.Exif()
    exif[ExifTags.IFD.Exif] = {ExifTags.Base.FocalLengthIn35mmFilm: 26}
    data = saved("JPEG", exif=exif)
    entry = struct.pack(">HHIH", ExifTags.Base.FocalLengthIn35mmFilm, 3, 1, 26)
    other = (
        entry[:2] + struct.pack(">HI", 2, 2) + b"w\0" if written == "wide" else entry[:-1] + bytes([written])
    )
    assert entry in data
    (tmp_path / "für.jpg").write_bytes(data.replace(entry, other))
    assert read_picture(tmp_path / "für.jpg").focal_35mm == focal


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "WEBP", "TIFF", "BMP"])
def test_half_a_picture_is_refused(kind):
    data = saved(kind)
    with pytest.raises(BadInputError, match=r"photo\.jpg is damaged or cut short"):
        decode_picture(data[: len(data) * 2 // 3], "photo.jpg")


@pytest.mark.parametrize("data", [b"", b"hello", b"%PDF-1.7", b"%!PS-Adobe-3.0 EPSF-3.0"])
def test_other_files_are_refused(data):
    with pytest.raises(BadInputError, match="not a picture"):
        decode_picture(data, "photo.jpg")


@pytest.mark.parametrize("side", [8100, 60_000])
def test_a_huge_picture_is_refused_from_its_header(side):
    data = saved("PNG")
    header = b"IHDR" + struct.pack(">II", side, side) + data[24:29]
    with pytest.raises(BadInputError, match="limit is 64 megapixels"):
        decode_picture(data[:12] + header + struct.pack(">I", zlib.crc32(header)) + data[33:], "photo.png")


def test_heic_without_the_extra_says_how_to_get_it_or_a_jpeg(monkeypatch):
    monkeypatch.setitem(sys.modules, "pillow_heif", None)
    with pytest.raises(BadInputError, match=r"HEIC.*pip install.*Most Compatible"):
        decode_picture(START_OF_A_HEIC, "IMG_1.HEIC")


def test_a_damaged_heic_is_not_blamed_on_the_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "pillow_heif", SimpleNamespace(register_heif_opener=lambda: None))
    with pytest.raises(BadInputError, match="damaged or cut short"):
        decode_picture(START_OF_A_HEIC, "IMG_1.HEIC")


@pytest.mark.filterwarnings("ignore")
def test_random_damage_gives_a_picture_or_a_message():
    rng = random.Random(3)
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = 6
    for sound in (saved("JPEG", exif=exif), saved("PNG"), saved("WEBP")):
        for _ in range(100):
            data = bytearray(sound)
            data[rng.randrange(100)] = rng.randrange(256)
            with suppress(BadInputError):
                assert decode_picture(bytes(data), "photo").pixels.shape[2] == 3
