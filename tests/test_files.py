import pytest

from tablesight.errors import BadInputError
from tablesight.files import decode_text, read_file


@pytest.mark.parametrize(
    "encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "windows-1252"]
)
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_any_editor_gives_the_same_text(encoding, line_end):
    text = "a = 'Jäger €'\nb = 2\n"
    assert decode_text(text.replace("\n", line_end).encode(encoding), "a.toml") == text


@pytest.mark.parametrize("data", [b"PK\x03\x04\x00\x00\x81", b"{\\rtf1\\ansi size}", b"\xff\xfea"])
def test_a_word_processors_own_format_is_refused(data):
    with pytest.raises(BadInputError, match=r"a\.toml is not plain text"):
        decode_text(data, "a.toml")


def test_a_file_that_cannot_be_read_says_why(tmp_path):
    (tmp_path / "big").write_bytes(bytes(1_000_001))
    for name, why in [("gone", "no table file at"), (".", "is a folder"), ("big", "limit .* is 1 MB")]:
        with pytest.raises(BadInputError, match=why):
            read_file(tmp_path / name, "table file", 1_000_000)
