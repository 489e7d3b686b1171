import pytest
from hypothesis import given
from hypothesis import strategies as st

from treecall.learning.data.invented_values import invented_values

RESULT = '{"people":1195700,"lat":-16.39899,"ids":[101,202],"code":"AB12CD","at":"2024-03-09T15:20:55Z"}'


@pytest.mark.parametrize(
    ("answer", "invented"),
    [
        ("1,195,700 people, or about 1,200,000, or 1.2 million", []),
        ("At -16.4 or 16.398, in 2024, 1195700km away", []),
        ("The 2 ids are 101 and 202; the code is ab12cd", []),
        ("119,570 people", ["119570"]),
        ("1,000,000 people at 17.25", ["1000000", "17.25"]),
        ("The code is AB12CE", ["AB12CE"]),
    ],
)
def test_invented_values(answer, invented):
    assert invented_values(answer, [RESULT]) == invented


@given(st.text("0123456789.,-aZ é"))
def test_a_text_bears_itself_out(text):
    assert invented_values(text, [text]) == []
