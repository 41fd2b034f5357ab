import pytest

from tests.service.editor.editor import Editor


@pytest.fixture
def editor(evening):
    """With a new 48 x 36 table under the `measure` rules."""
    editor = Editor(evening())
    editor.create()
    return editor
