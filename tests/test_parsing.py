import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from treecall.errors import SourceError
from treecall.parsing import decoded, parse, parse_records, read_file


@pytest.mark.parametrize("ending", [b"\n", b"\r\n", b"\r"])
def test_json_lines_with_any_line_ending(ending):
    records = parse_records(ending.join([b'{"a": 1}', b"", b'{"a": 2}']), "x.jsonl")
    assert list(records) == [("x.jsonl, line 1", {"a": 1}), ("x.jsonl, line 3", {"a": 2})]


def test_a_broken_line_is_named_and_nothing_on_it_is_dropped():
    with pytest.raises(SourceError, match=r"^x.jsonl, line 2 is not valid JSON: Extra data"):
        list(parse_records(b'{}\n{"a": 1} {"a": 2}', "x.jsonl"))


def test_a_file_over_its_limit_is_refused(tmp_path):
    (tmp_path / "a").write_text("12345")
    assert read_file(tmp_path / "a", 5, "the notes") == b"12345"
    with pytest.raises(SourceError, match=r"the notes .* is over the limit of 4 bytes"):
        read_file(tmp_path / "a", 4, "the notes")


def test_a_second_yaml_document_in_a_user_s_file_is_not_dropped_silently():
    assert parse(b"---\na: 1\n---\n", "x.yaml", strict=True) == {"a": 1}
    with pytest.raises(SourceError, match=r"line 3.*second document"):
        parse(b"a: 1\n---\nb: 2\n", "x.yaml", strict=True)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("```yaml\na: 1\n```", "Markdown code block"),
        ("a:\n\tb: 1", "line 2 .* a tab"),
        ("a:\n  b:\u00a01", "line 2 has a no-break space"),
        ("a:\n\u00a0\u00a0b: 1", "line 2 has a no-break space"),
    ],
)
def test_what_pasting_does_to_a_file_is_named(text, cause):
    with pytest.raises(SourceError, match=cause):
        parse(text.encode(), "it", strict=True)


def test_a_json_array_may_be_named_as_json_lines():
    assert [row for _, row in parse_records(b'[\n{"a": 1},\n{"a": 2}\n]', "it.jsonl")] == [{"a": 1}, {"a": 2}]


UNICODE = ["utf-8", "utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be"]


@pytest.mark.parametrize(
    "text", ["", "[]", "a: é", '{"a":"€5 “x”"}', "t: ½ ± §", "a: 1\n" * 5000 + "b: ü"], ids=len
)
def test_a_file_is_read_however_it_was_saved_and_however_short(text, caplog):
    saved = [(mark + text).encode(encoding) for encoding in UNICODE for mark in ("", "\ufeff")]
    assert {decoded(data) for data in [*saved, text.encode("cp1252")]} == {text}
    assert not caplog.records


@settings(derandomize=True, max_examples=50, deadline=None)
@given(st.text(), st.sampled_from(UNICODE))
def test_no_unicode_text_is_taken_for_another(text, encoding):
    assert decoded(f"a: {text}".encode(encoding)) == f"a: {text}"
