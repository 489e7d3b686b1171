import random

import pytest

from treecall.runtime.grounding.phrases import Said, is_slip, root_of


@pytest.mark.parametrize(
    ("text", "names"),
    [
        (
            "Who owns vendor_scorecard in Leeds Central? Ask ops@x.test.",
            ["vendor_scorecard", "Leeds Central", "ops@x.test"],
        ),
        ("Crée « Traduire le glossaire » dans acme/docs", ["Traduire le glossaire", "acme/docs"]),
        ("What's on the list? I don't know.", []),
    ],
)
def test_what_looks_like_a_name(text, names):
    said = Said(text)
    assert [said.at(span) for span in said.literals] == names


@pytest.mark.parametrize(
    ("text", "value"), [("in ZURICH?", "Zürich"), ("把北京仓库关闭", "北京仓库"), ("the bugs", "bug")]
)
def test_a_value_is_found_whatever_its_case_accents_and_script(text, value):
    assert Said(text).has(value)


def test_no_phrase_cuts_into_an_identifier():
    said = Said("star acme-labs")
    assert [said.at(span) for span in said.phrases] == ["star", "star acme-labs", "acme-labs"]


@pytest.mark.parametrize(
    ("written", "real", "is_one"),
    [
        ("brigton", "brighton", True),
        ("biliing", "billing", True),
        ("van 013", "van 012", False),
        ("cat", "car", False),
    ],
)
def test_a_slip_is_a_letter_and_never_a_number(written, real, is_one):
    assert is_slip(written, real) == is_one


def test_dates_with_english_months_are_read():
    assert Said("from 3rd of May 2024 to Sept. 30, 2025, not 31 June 2025 or May 2026").days == [
        "2024-05-03",
        "2025-09-30",
    ]


def test_any_text_has_spans_within_its_words():
    rng, pieces = (
        random.Random(0),
        [*"\"'`«»_-.@/#: \n", "A", "b", "é", "ß", "İ", "界", "7", "\u0301", "\ud800"],
    )
    for _ in range(500):
        said = Said("".join(rng.choices(pieces, k=rng.randint(0, 25))))
        for span in (*said.phrases, *said.literals, *said.numbers, *said.quoted, *said.identifiers):
            assert said.at(span) in said.text and 0 <= span.start < span.end <= len(said.words)


@pytest.mark.parametrize(
    "forms",
    [
        "close closes closed closing",
        "release releases released",
        "publish publishes published",
        "status statuses",
        "movie movies",
        "repo repos repository repositories",
        "person people",
    ],
)
def test_the_forms_of_a_word_have_one_root(forms):
    assert len(set(map(root_of, forms.split()))) == 1
