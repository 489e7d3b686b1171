import base64
import json
import random
import string

import pytest
from hypothesis import given
from hypothesis import strategies as st

from examples.world.atlas import Atlas
from treecall.errors import ConfigError
from treecall.models.tokens import estimate_tokens, load_tokenizer

COUNTRIES = [country.model_dump() for country in list(Atlas().countries.values())[:40]]
NOISE = random.Random(0).randbytes(1500)


def drawn_from(alphabet):
    return "".join(random.Random(0).choices(alphabet, k=1500))


TEXTS = {
    "json": json.dumps(COUNTRIES, separators=(",", ":")),
    "indented": json.dumps(COUNTRIES, indent=2),
    "hex": NOISE.hex(),
    "base64": base64.b64encode(NOISE).decode(),
    "digits": drawn_from(string.digits + " ."),
    "letters": drawn_from(string.ascii_letters),
    "printable": drawn_from(string.printable),
    "cjk": drawn_from([chr(code) for code in range(0x4E00, 0x9FFF)]),
    "emoji": drawn_from([chr(code) for code in range(0x1F600, 0x1F640)]),
}


@pytest.fixture(scope="module")
def count():
    return load_tokenizer("HuggingFaceTB/SmolLM2-135M-Instruct")


@pytest.mark.parametrize("kind", TEXTS)
def test_the_estimate_is_not_below_a_real_count(count, kind):
    assert estimate_tokens(TEXTS[kind]) >= count(TEXTS[kind])


def test_the_estimate_is_not_wasteful_on_json(count):
    assert estimate_tokens(TEXTS["json"]) < 1.7 * count(TEXTS["json"])


@given(st.text())
def test_only_an_empty_text_is_free(text):
    assert (estimate_tokens(text) == 0) == (text == "")


def test_half_a_surrogate_pair_can_be_counted(count):
    assert estimate_tokens("\ud83d") == count("\ud83d") == 1


def test_a_folder_without_a_tokenizer_is_one_line(tmp_path):
    with pytest.raises(ConfigError, match=r"^cannot load the tokenizer .* tokenizer\.json$"):
        load_tokenizer(str(tmp_path))


@given(
    st.lists(st.text() | st.sampled_from(['{"', '":"', " the", "name", "Q", "  ", "'s", "12"]), min_size=1)
)
def test_what_surely_fits_does_fit(count, pieces):
    text = "".join(pieces) * 3

    assert not count.surely_fits(text, count(text) - 1)
    assert count.surely_fits(text, 2 * len(text.encode(errors="replace")))
