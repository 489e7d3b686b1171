import pytest

from treecall.errors import SourceError
from treecall.parsing import parse, parse_records, read_file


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
