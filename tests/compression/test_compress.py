import json
import re

import pytest

from treecall.compression import Focus, Observation, compress
from treecall.compression.relevance.shape import Room, Shape
from treecall.compression.rendering.sizes import Ruler
from treecall.config import RetrievalConfig
from treecall.models.tokens import load_tokenizer
from treecall.retriever.meanings import Meanings
from treecall.tools.formats.documents import read_document
from treecall.tools.http.messages import Reply

CITIES = [
    {
        "id": n,
        "name": f"Town{n}",
        "url": f"https://example.test/{n}",
        "motto": "so it goes " * 30,
        "area": n * 7 % 501,
        "founded_on": f"{1500 + (n + 77) % 500}-01-02",
        "state": "coastal" if n % 5 == 0 else "inland",
    }
    for n in range(500)
]


def count(text):
    return len(re.findall(r"[A-Za-z]{1,4}|\S|\s{1,8}", text))


def observe(value, content_type="", *, limit=250, task="", **options):
    body = value if isinstance(value, bytes) else json.dumps(value).encode()
    options.setdefault("focus", Focus(task))
    return compress(Reply(200, body, content_type), limit=limit, count=count, **options)


def under(heading, items):
    """What follows a heading in a shortened list."""
    return items[1 + next(at for at, item in enumerate(items) if str(item).endswith(f"{heading}:"))]


@pytest.mark.parametrize(
    ("reply", "text"),
    [
        (Reply(200, b'{ "a b": [1.10, 1E+3, -0], "c": "\\u00e9\\"" }'), '{"a b":[1.10,1E+3,-0],"c":"é\\""}'),
        (Reply(200, b'"\\ud800"'), '"\\ud800"'),
        (Reply(204), "HTTP 204: (empty body)"),
        (Reply(404, b'{"error": "no"}'), 'HTTP 404: {"error":"no"}'),
        (Reply(200, b"partial", error="timed out"), "Error: timed out"),
        (Reply(201, b"{}", headers=(("Location", "/a/1"),)), "{}\nLocation: /a/1"),
        (Reply(200, "café".encode("latin-1"), 'text/plain; charset="ISO-8859-1"'), "café"),
        (Reply(200, "[1, 2]".encode("utf-16")), "[1,2]"),
        (Reply(200, "café".encode(), "text/plain; charset=nonsense"), "café"),
    ],
)
def test_a_short_reply_goes_through_whole_and_uncounted(reply, text):
    assert compress(reply, limit=64, count=pytest.fail) == Observation(text, whole=True)


def test_a_reply_that_just_fits_goes_through_whole():
    text = "word " * 100
    assert observe(text.encode(), limit=count(text)) == Observation(text, whole=True)


def test_binary_is_described():
    seen = observe(b"\x89PNG\x00\x01", "image/png", handle="r1")
    assert seen == Observation("(binary, 6 bytes, image/png)", whole=False)


def test_text_is_cut_with_its_true_length():
    assert re.fullmatch(r"word word .*…\[cut, 5000 chars in all]", observe(b"word " * 1000).text)


def test_a_long_list_keeps_its_start_and_true_length():
    seen = json.loads(observe(list(range(1000))).text)
    assert seen[:4] == ["…1000 items, highest value:", 999, "…lowest value:", 0]
    assert seen[4:] == [f"…first {len(seen) - 5}:", *range(len(seen) - 5)]


def test_a_long_string_leaves_room_for_its_neighbours():
    seen = json.loads(observe({"story": "once upon " * 1000, "year": 1999}).text)
    assert seen["year"] == 1999
    assert seen["story"].endswith("…[cut, 10000 chars in all]")


@pytest.mark.parametrize("depth", [300, 100_000])
def test_deep_nesting_is_cut(depth):
    seen = observe(b'{"a":' * depth + b"1" + b"}" * depth, task="anything")
    assert seen.text.startswith('{"a":{"a":')
    assert count(seen.text) <= 250


def test_a_cut_reply_keeps_its_status_and_headers():
    text = compress(
        Reply(500, json.dumps(CITIES).encode(), headers=(("X-Total-Count", "500"),)), limit=200, count=count
    ).text
    assert text.startswith('HTTP 500: ["…500 items')
    assert text.endswith("\nX-Total-Count: 500")


def test_a_large_reply_fills_the_limit_without_being_counted():
    def careful(text):
        assert len(text) < 100_000
        return count(text)

    seen = compress(Reply(200, json.dumps(CITIES * 10).encode()), limit=1024, count=careful)
    assert 850 < count(seen.text) <= 1024


def test_uniform_rows_become_a_table_that_loses_nothing():
    rows = [{"identifier": n, "description": f"d{n}", "currency": "EUR"} for n in range(12)]
    seen = observe(rows, handle="r1")
    assert seen.whole
    assert json.loads(seen.text) == [
        "…all 12 items:",
        {
            "in every row": {"currency": "EUR"},
            "columns": ["identifier", "description"],
            "rows": [[n, f"d{n}"] for n in range(12)],
        },
    ]


@pytest.mark.parametrize(
    "focus",
    [
        Focus("How big is Town321?"),
        Focus(thought="I need Town321's area"),
        Focus("Its area?", arguments={"q": "town321"}),
    ],
)
def test_the_record_in_focus_survives(focus):
    town = under("best matches", json.loads(observe({"results": CITIES}, focus=focus).text)["results"])
    assert (town["id"], town["area"]) == (321, CITIES[321]["area"])


@pytest.mark.parametrize(
    ("task", "heading", "name"),
    [
        ("Which is the biggest?", "highest area", "Town143"),
        ("Which is the smallest?", "lowest area", "Town0"),
        ("Which is the oldest?", "earliest founded_on", "Town423"),
        ("The latest one", "latest founded_on", "Town422"),
        ("Which leads in area?", "highest area", "Town143"),
        ("Welche Stadt liegt bei der Fläche vorn?", "highest area", "Town143"),
    ],
)
def test_the_ends_of_a_list_are_kept_whatever_the_wording(task, heading, name):
    assert under(heading, json.loads(observe(CITIES, task=task, limit=400).text))["name"] == name


def test_how_many_counts_the_whole_list():
    seen = json.loads(observe(CITIES, task="How many are coastal?").text)
    assert under("count by state", seen) == [["inland", 400], ["coastal", 100]]


def test_a_field_asked_of_every_row_becomes_a_column():
    seen = json.loads(observe(CITIES[:20], task="List their areas", limit=450).text)
    assert seen[-1]["columns"][:3] == ["id", "name", "area"]


@pytest.mark.parametrize(("task", "key"), [("What is its website?", "homepage"), ("key177?", "key177")])
def test_a_wide_object_keeps_the_field_in_focus(task, key):
    wide = {f"key{n}": n for n in range(200)} | {"homepage": "https://example.test/"}
    seen = json.loads(observe(wide, task=task, likeness=Meanings(RetrievalConfig())).text)
    assert seen[key] == wide[key]
    assert seen["…"] == f"{202 - len(seen)} more fields"


def test_an_object_keyed_by_name_is_searched_as_a_list():
    seen = json.loads(observe({city["name"]: {"area": city["area"]} for city in CITIES}, task="Town77").text)
    assert under("best matches", seen) == {"key": "Town77", "area": CITIES[77]["area"]}


def test_parallel_lists_stay_in_step():
    series = {"day": [city["founded_on"] for city in CITIES], "rain": [city["area"] for city in CITIES]}
    seen = json.loads(observe(series, task="When was there the most rain?").text)
    assert under("highest rain", seen) == {"day": "1720-01-02", "rain": 500}


def test_a_long_cursor_is_kept_exactly():
    cursor = "abcd" * 150
    seen = json.loads(observe({"data": CITIES, "meta": {"next_cursor": cursor}}, limit=400).text)
    assert seen["meta"] == {"next_cursor": cursor}


def test_a_long_link_that_is_asked_for_is_kept_exactly():
    link = "https://example.test/file?signature=" + "abcd" * 150
    seen = observe({"data": CITIES, "download_url": link}, task="Where do I download it?", limit=500)
    assert json.loads(seen.text)["download_url"] == link


def test_the_handle_is_named_only_when_something_is_left_out():
    assert observe(CITIES, handle="r3").text.endswith('read_reply with reply="r3" has the rest.]')
    assert observe([1], handle="r3").text == "[1]"
    assert "r3" not in observe(CITIES, handle="r3", limit=30).text


@pytest.mark.parametrize("method", ["relevance", "truncate"])
def test_drop_applies_to_a_reply_that_fits(method):
    seen = observe({"a": [{"b": 1, "c": 2}], "d.e": 3}, drop=["a.b", "d.e", "z"], method=method)
    assert seen == Observation('{"a":[{"c":2}]}', whole=True)


def test_keep_applies_only_to_a_reply_that_does_not_fit():
    assert observe({"a": 1, "b": 2}, keep=["a"]).text == '{"a":1,"b":2}'
    seen = observe({"all": CITIES[:2], "x": 1}, keep=["all.id"])
    assert seen == Observation('{"all":[{"id":0},{"id":1}]}', whole=False)


def test_truncation_keeps_the_beginning():
    start, _, mark = observe(CITIES, method="truncate", task="Town321").text.partition("…")
    assert json.dumps(CITIES, separators=(",", ":")).startswith(start)
    assert mark == f"[cut, {len(json.dumps(CITIES))} chars in all]"


@pytest.mark.parametrize(
    ("start", "row", "end"),
    [
        ("", '{{"name": "{name}", "area": "{area}"}}\n', ""),
        ("name,area\r\n", "{name},{area}\r\n", ""),
        ("name\tarea\n", "{name}\t{area}\n", ""),
        ("<all>", "<town><name>{name}</name><area>{area}</area></town>", "</all>"),
    ],
    ids=["ndjson", "csv", "tsv", "xml"],
)
def test_records_are_found_in_other_formats(start, row, end):
    body = start + "".join(map(row.format_map, CITIES)) + end
    text = observe(body.encode(), task="The area of Town321").text
    assert '["…500 items, best matches:",{"name":"Town321","area":"243"}' in text


def test_xml_entities_are_never_expanded():
    body = b'<!DOCTYPE a [<!ENTITY e "boom">]><a>' + b"<b>&e;</b>" * 500 + b"</a>"
    assert observe(body).text.count("boom") == 1


def test_xml_may_name_its_own_charset():
    body = '<?xml version="1.0" encoding="ISO-8859-1"?><a>café</a>'
    assert observe(body.encode("latin-1")).text == body


@pytest.mark.parametrize("junk", ['"', ' href="', "<a href=x>", "<script", "<!--", "</td> "])
def test_broken_markup_is_cut(junk):
    assert count(observe(f"<html>Hello<a {junk * 20_000}".encode()).text) <= 250


def test_a_page_is_read_as_a_person_sees_it():
    page = (
        f"<html><script>{'var a = 1 < 2;' * 200}</script><h1>Fish &amp; chips</h1><!-- <p>no</p> -->"
        '<table><tr><td>cod</td><td>4.50</td></tr></table><a title="a>b" href="/menu?p=2">Next</a>'
    )
    assert observe(page.encode()).text == "Fish & chips\ncod | 4.50\nNext (/menu?p=2)"


@pytest.mark.parametrize(
    ("fact", "task"),
    [
        ("Refunds are paid within nine days. ", "When do I get a refund?"),
        ("退款将在九天内支付。", "怎么退款"),
    ],
)
def test_text_keeps_the_passage_in_focus(fact, task):
    filler = "Nothing of any note happened on that morning. " * 300
    assert fact.strip() in observe((filler + fact + filler).encode(), task=task).text
    assert fact.strip() in observe({"body": filler + fact + filler}, task=task).text


TICKETS = [
    {
        "number": n,
        "title": f"Ticket about thing {n}",
        "created_at": f"2026-01-0{n + 1}T10:00:00Z",
        "user": {"id": 90 + n, "login": f"user{n}", "email": f"user{n}@example.test", "bio": "Hello. " * 20},
        "labels": [
            {"id": 10 * n + at, "name": f"tag-{n}-{at}", "color": "ff00aa", "description": "It is so. " * 9}
            for at in range(1 + n % 3)
        ],
    }
    for n in range(5)
]


@pytest.mark.parametrize("task", ["Which labels does each ticket have?", "Welche Labels hat jedes Ticket?"])
def test_names_inside_nested_lists_come_before_anything_unasked(task):
    text = observe(TICKETS, task=task, limit=300).text
    assert all(f'"{label["name"]}"' in text for ticket in TICKETS for label in ticket["labels"])
    assert "@example.test" not in text


def test_a_cryptic_field_is_found_by_what_its_document_says():
    record = {f"f{chr(97 + n % 26)}{chr(97 + n // 26)}": 10**9 + n for n in range(90)}
    focus = Focus("How heavy is the parcel?", notes={"fzb": "Weight in grams", "fab": "Colour of the box"})
    assert '"fzb":' in observe(record, focus=focus, likeness=Meanings(RetrievalConfig()), limit=80).text


def test_a_writes_echo_is_cut_to_an_acknowledgement_but_a_posted_search_is_not():
    def seen(value, **arguments):
        return observe(value, limit=1024, focus=Focus("Do it", arguments=arguments, is_write=True)).text

    record = {f"field_{n}": "some words of text" for n in range(60)} | {"id": 7, "state": "closed"}
    assert count(echo := seen(record, state="closed")) <= 256
    assert json.loads(echo).items() >= {"id": 7, "state": "closed"}.items()
    assert count(seen({"id": "search-1", "hits": CITIES}, query="town")) > 700


def test_a_real_tokenizer_only_checks_the_estimate():
    real, counted = load_tokenizer("HuggingFaceTB/SmolLM2-135M-Instruct"), []
    options = {
        "count": lambda text: counted.append(real(text)) or counted[-1],
        "ruler": Ruler.for_tokenizer(real),
    }
    compress(Reply(200, json.dumps(CITIES).encode()), limit=1024, focus=Focus("Town7"), **options)
    assert len(counted) <= 2
    assert all(800 < tokens < 1150 for tokens in counted)


@pytest.mark.parametrize(
    ("body", "content_type", "drop"),
    [
        (b'{"buyer": {"email": "SECRET"}, "id": 1}', "", "buyer.*"),
        (b'{"tags": ["SECRET"], "id": 1}', "", "tags.*"),
        (b'{"buyer": {"email": "SECRET"}, "buyer": {}}', "", "buyer.email"),
        (b'<html><script>{"email": "SECRET"}</script>Hello</html>', "text/html", "email"),
        (b"<a><!-- <email>SECRET</email> --><id>1</id></a>", "text/xml", "a.email"),
        (b"buyer: SECRET", "text/plain", "buyer.*"),
    ],
)
def test_a_dropped_field_is_not_shown_by_a_reply_that_fits(body, content_type, drop):
    assert "SECRET" not in observe(body, content_type, drop=[drop]).text


def test_a_star_may_end_a_kept_path():
    assert observe({"buyer": {"id": 1}, "all": CITIES}, keep=["buyer.*"]).text == '{"buyer":{"id":1}}'


@pytest.mark.parametrize("rows", [15, 300])
def test_zero_and_false_are_not_the_same_in_every_row(rows):
    towns = [{"name": f"T{n}", "is_by_the_sea": False if n % 2 else 0} for n in range(rows)]
    assert "in every row" not in observe(towns, task="Which is by the sea?").text


@pytest.mark.parametrize("written", [int, str])
@pytest.mark.parametrize("least", [2**62, 10**29])
def test_extremes_are_exact_for_numbers_that_a_float_would_round(written, least):
    events = [{"name": f"E{n}", "nanos": written(least + n * 7 % 100)} for n in range(100)]
    assert under("highest nanos", json.loads(observe(events, task="Most nanos?").text))["name"] == "E57"


def test_half_a_surrogate_pair_rounds_no_number():
    assert observe(b'{"a": "\\ud800", "b": 1.10, "c": 1}', drop=["c"]).text == '{"a":"?","b":1.10}'


def test_records_with_keys_of_their_own_take_room_in_step_with_the_reply():
    records = [{"name": f"Town{n}", f"key{n}": n} for n in range(2000)]
    shape = Shape(records, Room.for_reply(chars := len(json.dumps(records))))
    assert len(shape.columns) * shape.size < 3 * chars
    found = under("best matches", json.loads(observe(records, task="Town1999").text))
    assert found == {"name": "Town1999", "…": "1 more field"}


def test_a_huge_heading_is_not_repeated_for_every_row():
    assert read_document("k" * 5000 + "\n1" * 100, "text/csv").format == "text"
