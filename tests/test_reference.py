"""The generated reference pages say what the code says."""

import pytest

from scripts.reference import DOCS, PAGES, current_text


@pytest.mark.parametrize("name", PAGES)
def test_the_page_is_current(name):
    assert (DOCS / name).read_text() == current_text(name), "run: python -m scripts.reference"
