import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from treecall.errors import SourceError
from treecall.parsing import decoded, parse, parse_records, read_file, with_decimals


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
        ("Here it is:\n\n```json\n{}\n```\n", "Markdown code block"),
        ("a:\n  -\u00a0b", "line 2 .* a no-break space"),
        ('{\n\u00a0"a": 1}', "line 2 .* a no-break space"),
        ("a: 1\nb: Note: it is late", "line 2 .* in quotes"),
        ("a: [order #1042]\nb: 1", "in quotes"),
        ('a: "Alien" is which film?', "line 1 .* in quotes"),
        ("a:\n\tb: 1", "line 2 .* a tab"),
        ("a:\n  b:\u00a01", "line 2 .* a no-break space"),
        ("a:\n\u00a0\u00a0b: 1", "line 2 .* a no-break space"),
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


@pytest.mark.parametrize(
    ("line", "warning"),
    [
        ("input: Where is order #1042 now?", "cuts"),
        ("input: Wo ist Bestellung Nr. ü # 1042?", "cuts"),
        ("holds: #general", "cuts"),
        ("holds: [1,500]", "splits a number"),
        ("holds: [lamp, $1,299,000.50]", "splits a number"),
        ("holds: [9,90 €]", "splits a number"),
        ("arguments: {amount: 1,500}", "splits a number"),
        ("arguments: {city: Paris, France}", "splits a value"),
        ("arguments: {id:3}", "after a colon"),
        ("input: !urgent call me", "drops"),
        ("holds: “lamp”", "curly"),
    ],
)
def test_what_yaml_probably_misreads_is_warned_of(line, warning, caplog):
    parse(f"id: a\r\n{line}\r\n".encode(), "it", strict=True)
    (message,) = caplog.messages
    assert message.startswith("it, line 2: ")
    assert warning in message


@pytest.mark.parametrize(
    "line",
    [
        'input: "Where is order #1042 now?" #why',
        "input: Is C# at https://a.example/#top?  # a comment",
        "input: It costs 1,500 now",
        "input: |\n  order #1042\n  ```\n  \u00a0a",
        "timeout: 30 #seconds",
        "input: Attention:\u00a0où est-il\u00a0?",
        'holds: [1, 500, "1,500"]',
        "ids: [1,2,3]",
        "a: {b: , c: null}\nd:",
    ],
)
def test_what_yaml_reads_as_meant_gets_no_warning(line, caplog):
    assert parse(line.encode(), "it", strict=True)
    assert caplog.messages == []


def test_warnings_have_a_limit(caplog):
    parse(b"- a #1\n" * 100, "it", strict=True)
    assert caplog.messages[20:] == ["it, line 21 and on: 80 more lines may be misread"]


def test_a_bare_decimal_keeps_its_spelling_until_a_number_is_wanted():
    values = parse(b'[9.90, 1e3, .5, "9.90", 01234, +4712345678]', "it", strict=True)
    assert values == ["9.90", "1e3", ".5", "9.90", "01234", "+4712345678"]
    assert with_decimals(values) == [9.9, 1000, 0.5, "9.90", "01234", "+4712345678"]


@settings(derandomize=True, max_examples=300, deadline=None)
@given(
    st.lists(st.sampled_from([*'{}[],#?!\t\n\r\u00a0\u2028 "é', ": ", "- ", "a", "1", "500", "&a ", "*a"]))
)
def test_any_text_is_parsed_or_refused_by_name(parts):
    try:
        values = parse("".join(parts).encode(), "it", strict=True)
    except SourceError as error:
        assert str(error).startswith(("it", "the key"))
    else:
        assert json.loads(json.dumps(values)) == values


def test_a_comment_line_among_json_lines_is_passed_over():
    assert list(parse_records(b"// one\n# two\n{}", "it.jsonl")) == [("it.jsonl, line 3", {})]


def test_no_break_spaces_that_turn_an_api_document_into_one_text_are_named():
    with pytest.raises(SourceError, match="no-break space"):
        parse("openapi:\u00a03.0.3\npaths:\u00a0{}".encode(), "it")
