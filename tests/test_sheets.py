"""Files as people save and type them are read as tables, or refused with the cause."""

import csv
import io
import json
import zipfile
from contextlib import suppress
from datetime import date, datetime

import pytest
import xlsxwriter
from hypothesis import given
from hypothesis import strategies as st

from treecall.errors import RequestError
from treecall.parsing.sheets import is_table, sheets_in, workbooks
from treecall.tools.formats.decoding import decode

CLEAN = "id,name,day,amount\n17,Zoë,2024-01-31,1234.5\n23,Bo Li,2024-02-01,-7.25\n42,Cy,2024-03-15,20\n"
COLUMNS = ("id", "name", "day", "amount")
ROWS = [(17, "Zoë", "2024-01-31", 1234.5), (23, "Bo Li", "2024-02-01", -7.25), (42, "Cy", "2024-03-15", 20.0)]


def read_all(content, name="orders.csv"):
    data = content if isinstance(content, bytes) else content.encode()
    return sheets_in(data, name, lambda: decode(data, "text/plain; charset=utf-8"))


def read(content, name="orders.csv"):
    [sheet] = read_all(content, name)
    return sheet


def as_csv(rows, **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows(rows)
    return text.getvalue()


def column(*cells):
    sheet = read(as_csv([("n", "value"), *enumerate(cells, 1)], delimiter=";"))
    return [value for _, value in sheet.rows], sheet.ambiguous.get("value")


def workbook(change=None, **sheets):
    data = io.BytesIO()
    with xlsxwriter.Workbook(data, {"default_date_format": "dd/mm/yyyy", "in_memory": True}) as book:
        for title, rows in sheets.items():
            sheet = book.add_worksheet(title)
            for number, row in enumerate(rows):
                sheet.write_row(number, 0, row)
        if change:
            change(sheet)
    return data.getvalue()


@pytest.mark.parametrize(
    ("name", "media_type", "expected"),
    [
        ("Q1.CSV", "", True),
        ("a.ods", "application/octet-stream", True),
        ("export", "text/csv; charset=utf-8", True),
        ("export", "application/x-ndjson", True),
        ("notes.txt", "text/plain", False),
        ("a.docx", "application/vnd.openxmlformats-officedocument.wordprocessingml.document", False),
    ],
)
def test_a_table_is_known_by_its_name_or_type(name, media_type, expected):
    assert is_table(name, media_type) is expected


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        CLEAN.encode("utf-8-sig"),
        CLEAN.replace(",", "\t").encode("utf-16"),
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace(",", ";").replace(".", ","),
        "sep=|\n" + CLEAN.replace(",", "|"),
        CLEAN.replace(",", " , ").replace("Cy", '"Cy"'),
        CLEAN.replace("Bo Li", "Bo\u00a0Li\u00a0").replace("ë", "e\u0308"),
        CLEAN.replace("\n", ",\n,,,,\n \n"),
        "".join(f",{line}\n" for line in CLEAN.splitlines()),
        f"```csv\n{CLEAN}```\n",
    ],
)
def test_a_file_that_is_saved_another_way_gives_the_same_table(content):
    sheet = read(content)
    assert (sheet.name, sheet.columns, sheet.rows, sheet.notes) == ("", COLUMNS, ROWS, ())


@pytest.mark.parametrize(
    ("content", "note"),
    [
        (f"Orders\n{CLEAN}", "Line 1 was passed over above the header: `Orders`."),
        (f"Orders, 2024,,\n,,,\n{CLEAN}", "Line 1 was passed over above the header"),
        (f"By:,Ann\nOn:,2024-04-01\n\n{CLEAN}", "Line 2 was passed over above the header"),
        (f"Who,,What,\n{CLEAN}", "Line 1 was passed over above the header"),
        (CLEAN.replace("\n", "\n,,,EUR\n", 1), "Line 2 was passed over as part of the header"),
        (CLEAN.replace("42,", "id,name,day,amount\n42,"), "Line 4 was passed over as a repeat"),
        (f"{CLEAN}合計,,,1247.25\n", "Line 5 was passed over as totals"),
        (f"{CLEAN},Summe,,1247.25\n\nSource: the shop\n", "Line 7 was passed over below the table"),
    ],
)
def test_what_is_no_record_is_passed_over_with_a_note(content, note):
    sheet = read(content)
    assert (sheet.columns, sheet.rows, sheet.ambiguous) == (COLUMNS, ROWS, {})
    assert any(one.startswith(note) for one in sheet.notes)


@pytest.mark.parametrize(
    ("content", "columns", "count"),
    [
        ("Name, name ,,NAME_2\na,b,c,d\n", ("Name", "name_3", "column_3", "NAME_2"), 1),
        ("a,b\n", ("a", "b"), 0),
        ("name\nAnn\nDoe, Jane\nBo\n", ("name",), 3),
        ("price\n1,5\n2,25\n", ("price",), 2),
        ("id,tags\n1,a;b;c\n2,d;e;f\n", ("id", "tags"), 2),
        ("Report, May\nname;price\na;1,5\nb;2,5\n", ("name", "price"), 2),
        ("Report,Orders\nOn,2024-04-01\n\nname,n\na,5\n", ("name", "n"), 1),
        ("Staff\n\nname,city\nAnn,Oslo\n\nBo,Rome\n", ("name", "city"), 2),
        ("region,2023,2024\nNorth,5,7\n", ("region", "2023", "2024"), 1),
        (",name\n0,Ann\n1,Bo\n", ("column_1", "name"), 2),
        ("name,city,\nAnn,Oslo,moved\nBo,Rome,new\n", ("name", "city", "column_3"), 2),
        ("name,city,age\nAnn,Oslo,\nBo,Rome,31\nCy,Bern,\n", ("name", "city", "age"), 3),
        ("name,a,b,c\nAnn\nBo,x\nCy,y\n", ("name", "a", "b", "c"), 3),
        ("7,Ann\n9,Bo\n", ("column_1", "column_2"), 2),
        ("ann@example.com\nbo@example.com\n", ("column_1",), 2),
        ("who,Q1,,Q2,\n,n,sum,n,sum\nAnn,1,2,3,4\n", ("who", "Q1 n", "Q1 sum", "Q2 n", "Q2 sum"), 1),
        (",Q1,,Q2,\nwho,n,sum,n,sum\nAnn,1,2,3,4\n", ("who", "Q1 n", "Q1 sum", "Q2 n", "Q2 sum"), 1),
    ],
)
def test_the_header_is_found(content, columns, count):
    sheet = read(content)
    assert (sheet.columns, len(sheet.rows)) == (columns, count)


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (["1.234,5", "1.234", "7"], [1234.5, 1234.0, 7.0]),
        (["1,234.5", "12,34,567", ".5"], [1234.5, 1234567.0, 0.5]),
        (["1\u202f234,5", "1'000"], [1234.5, 1000.0]),
        (["$1,200", "($5)", "-$3", "$ -"], [1200, -5, -3, None]),
        (["12,50 €", "3-", "\u22124", "\uff15"], [12.5, -3.0, -4.0, 5.0]),
        (["7%", "12.5 %"], [0.07, 0.125]),
        (["12.0", "1.5e3", "n/a", "#DIV/0!", ""], [12, 1500, None, None, None]),
        (["0.125", "1.234"], [0.125, 1.234]),
        (["TRUE", "false"], [True, False]),
        (["31/01/2024", "1/2/24"], ["2024-01-31", "2024-02-01"]),
        (["1/31/2024 12:05 AM", "1/2/2024 3:00 pm"], ["2024-01-31T00:05:00", "2024-01-02T15:00:00"]),
        (["01.02.2024", "2024/2/1", "1-Feb-24", "February 1st, 2024", "2024年2月1日"], ["2024-02-01"] * 5),
        (["2024-02-01 10:00:00+01:00"], ["2024-02-01T10:00:00+01:00"]),
    ],
)
def test_values_are_read_in_their_local_forms(cells, values):
    found, doubt = column(*cells)
    assert (repr(found), doubt) == (repr(values), None)


@pytest.mark.parametrize(
    "cells",
    [
        ["02134", "10001"],
        ["12345678901234567", "5"],
        ["+4915112345678"],
        ["17", "18", "A19"],
        ["3.9", "3.10"],
        ["1.2.10", "2.1.11"],
        ["NA", "DE", "None"],
        ["yes", "no"],
    ],
)
def test_ids_and_words_stay_as_they_are(cells):
    assert column(*cells) == (cells, None)


@pytest.mark.parametrize(
    ("cells", "doubt"),
    [
        (["5", "1.234"], "Line 3 has `1.234`, which may have decimals or thousands; write 1.2340 or 1234"),
        (["1.5", "2,5"], "Line 3 has `2,5`, which has another decimal mark"),
        (["01/02/2024"], "Line 2 has `01/02/2024`, which may be 2024-02-01 or 2024-01-02; write"),
        (["13/01/2024", "01/13/2024"], "Line 3 has `01/13/2024`, which has day and month in another order"),
        (["3. März 2024"], "Line 2 has `3. März 2024`, which has a month's name"),
        (["5", "6", "about 7"], "Line 4 has `about 7`, which is not a number"),
        (["$5", "€6"], "Line 3 has `€6`, which has another unit"),
        (["5 kg", "600 g"], "Line 2 has `5 kg`, which is a number with a unit"),
        (["4.00638E+12"], "Line 2 has `4.00638E+12`, which has lost digits"),
    ],
)
def test_an_ambiguous_column_stays_text_and_says_why(cells, doubt):
    found, reason = column(*cells)
    assert found == cells
    assert reason.startswith(doubt)


def test_other_columns_settle_an_ambiguous_one():
    sheet = read("a;b;c;d\n1.234;2,5;01/02/2024;13/02/2024\n")
    assert (sheet.rows, sheet.ambiguous) == ([(1234, 2.5, "2024-02-01", "2024-02-13")], {})


def test_a_line_is_counted_as_an_editor_counts_it():
    assert read('a,b\n"x\ny",5\n\nz,1.234\n').ambiguous["b"].startswith("Line 5 ")


@pytest.mark.parametrize(
    ("content", "count", "ambiguous"),
    [
        ("k,v\na,12.5\nb,30.25\nAll,42.75\n", 2, []),
        ("k,v\na,10\nb,20\nc,30\n", 3, ["v"]),
        ("k,v\na,1\nb,2\nc,3\n", 3, []),
        ("id,k,v\n7,a,10\n9,b,20\n12,c,30\n", 3, []),
        ("k,city,v\na,x,10\nb,y,20\nc,z,30\n", 3, []),
        ("k,v\na,10\nTotal Oil,25\n", 2, []),
        ("k,city,v\na,x,0.33\nb,y,0.33\nc,z,100.33\nAll,,101.00\n", 3, []),
        ("k,item,v\nA,x,1\nA,y,4\nA all,,5\nB,x,2\nB,y,7\nB all,,9\nAll,,14\n", 4, []),
        ("item,n,v\na,2,40\nb,1,60\nNet,,100\nTax,,19\nGross,,119\n", 2, []),
        ("k,a,b,v\nAnn,p,q,1\nBo,,,1\n", 2, ["v"]),
        ("k,city,flag,v\na,x,1,5\nb,y,0,9\nc,,1,4\n", 3, []),
        ("id,k,v\n7,a,1\n9,b,2\n12,c,1\n15,d,3\n20,e,7\n", 5, []),
        ("k,a,b,v\nx,p,q,10\ny,r,s,20\nAll,,,95\n", 3, ["v"]),
    ],
)
def test_totals_are_told_from_records_by_arithmetic(content, count, ambiguous):
    sheet = read(content)
    assert (len(sheet.rows), list(sheet.ambiguous)) == (count, ambiguous)


@pytest.mark.parametrize(
    ("content", "name", "cause"),
    [
        ("", "a.csv", "is empty"),
        (",,\n,,\n", "a.csv", "is empty"),
        ("a,b\n1,2\nAcme, Inc.,3\n4,5\n", "a.csv", "line 3 has more cells than the header"),
        ('a,b\n1,"x\n2,y\n', "a.csv", "line 2 has a quote"),
        (f"{CLEAN}\nregion,sum\nNorth,5\n", "a.csv", "line 6 seems to start a second table"),
        (b"a,b\n\x81\xe9,1\n", "a.csv", "line 2 has a character that does not fit its charset"),
        (b"\0\1\2\3", "a.csv", "has binary bytes"),
        ("<html><table></table></html>", "a.xls", "holds HTML"),
        (b"PK\x03\x04 cut short", "a.xlsx", "cannot be read as a workbook"),
        ("a," * 2001, "a.csv", "limit of 2,000 columns"),
        ('{"a": 1}\n{"a": 2,}', "a.jsonl", "line 2 is not valid JSON"),
        ('{"a": 1}', "a.json", "no list of records"),
        ('[{"a": 1}, 2]', "a.json", "item 2 is not a record"),
        ("[" * 100_000, "a.json", "nested too deeply"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_refusal_names_the_file_and_the_cause(content, name, cause):
    with pytest.raises(RequestError, match=f"^{name}.*{cause}"):
        read(content, name)


def test_a_workbook_gives_the_same_table_as_a_csv():
    rows = [(key, name, date.fromisoformat(day), amount) for key, name, day, amount in ROWS]
    sheet = read(workbook(Orders=[["Orders"], [], COLUMNS, *rows, ["Sum", None, None, 1247.25]]), "a.xlsx")
    assert (sheet.name, sheet.columns, repr(sheet.rows)) == ("", COLUMNS, repr(ROWS))
    assert sheet.notes[1].startswith("Row 7 was passed over as totals")


def test_a_workbooks_own_types_are_not_ambiguous():
    rows = [["zip", "kg", "ok", "at"], ["02134", 1.234, True, datetime(2024, 2, 1, 9)], [10001, 2, False]]
    sheet = read(workbook(A=rows), "a.xlsx")
    assert sheet.rows == [("02134", 1.234, True, "2024-02-01T09:00:00"), ("10001", 2.0, False, None)]
    assert not sheet.ambiguous


def test_each_visible_worksheet_with_values_is_a_sheet():
    rows = [["a"], [1]]
    sheets = read_all(workbook(lambda last: last.hide(), One=rows, Empty=[], Two=rows, Old=rows), "a.xlsx")
    assert [sheet.name for sheet in sheets] == ["One", "Two"]
    assert sheets[0].notes == ("The hidden worksheet `Old` was passed over.",)


def test_merged_text_belongs_to_each_of_its_rows():
    data = workbook(lambda last: last.merge_range("A2:A3", "North"), A=[["k", "v"], [None, 5], [None, 8]])
    assert read(data, "a.xlsx").rows == [("North", 5), ("North", 8)]


@pytest.mark.parametrize("cell", ["Z1000000", "XFD1048576"])
def test_a_cell_far_from_the_table_is_refused(cell):
    with pytest.raises(RequestError, match="limit"):
        read(workbook(lambda last: last.write(cell, "x"), A=[["a"], [1]]), "a.xlsx")


def test_an_archive_that_unpacks_too_far_is_refused(monkeypatch):
    monkeypatch.setattr(workbooks, "MAX_UNPACKED_BYTES", 2**20)
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/sharedStrings.xml", b" " * 2**21)
    with pytest.raises(RequestError, match="unpacks to over 1 MiB"):
        read(data.getvalue(), "a.xlsx")


def test_json_keeps_its_types_and_its_nested_values():
    records = [{"id": " 017", "tags": ["a"], "price": "19.90", "big": 2**64}, {"id": "18", "ok": True}]
    for content in json.dumps(records), json.dumps({"data": {"items": records}}, indent=1):
        sheet = read(content, "a.json")
        assert (sheet.name, sheet.columns) == ("", ("id", "tags", "price", "big", "ok"))
        assert sheet.rows == [("017", ["a"], 19.9, str(2**64), None), ("18", None, None, None, True)]
    assert read("\r\n".join(map(json.dumps, records)), "a.jsonl").rows == sheet.rows


def test_each_list_of_records_in_an_envelope_is_a_sheet():
    sheets = read_all('{"users": [{"a": 1}], "teams": [{"on": "01/02/2024"}], "next": null}', "a.json")
    assert [sheet.name for sheet in sheets] == ["users", "teams"]
    assert "`next`" in sheets[0].notes[0]
    assert sheets[1].ambiguous["on"].startswith("Record 1 has `01/02/2024`")


WORDS = st.text('abcé ,;"\n', max_size=8).map(lambda text: f"x{text}x")
CENTS = st.integers(-(10**9), 10**9).filter(bool).map(lambda cents: cents / 100)
DAYS = st.dates(date(1990, 1, 1), date(2060, 1, 1))


@given(
    records=st.lists(st.tuples(WORDS, WORDS, CENTS, DAYS), min_size=2, max_size=8),
    delimiter=st.sampled_from(",;\t"),
    marks=st.sampled_from([",.", ".,", "\u00a0,", "'."]),
    day_format=st.sampled_from(["%Y-%m-%d", "%d.%m.%Y", "%d %b %Y", "%Y/%m/%d"]),
    titles=st.sampled_from([[], [["Orders"]], [["Orders, all"], []], [["By", "Ann"], ["Pages", "1"], []]]),
    has_total=st.booleans(),
)
def test_any_way_of_saving_gives_the_records_back(records, delimiter, marks, day_format, titles, has_total):
    def money(amount):
        return f"{amount:,.2f}".translate(str.maketrans(",.", marks))

    rows = [(who, what, money(amount), day.strftime(day_format)) for who, what, amount, day in records]
    if has_total:
        rows.append(("Σ", "", money(sum(record[2] for record in records)), ""))
    sheet = read(as_csv([*titles, ("who", "what", "amount", "day"), *rows], delimiter=delimiter))
    assert sheet.rows == [(who, what, amount, day.isoformat()) for who, what, amount, day in records]


@given(st.lists(DAYS, min_size=1, max_size=4), st.sampled_from(["%d/%m/%Y", "%m/%d/%Y"]))
def test_dates_are_right_or_ambiguous(days, day_format):
    values, doubt = column(*(day.strftime(day_format) for day in days))
    assert doubt or values == [day.isoformat() for day in days]


@given(
    st.lists(st.integers(0, 10**8), min_size=1, max_size=4), st.integers(0, 4), st.sampled_from([",.", ".,"])
)
def test_numbers_are_right_or_ambiguous(integers, places, marks):
    numbers = [integer / 10**places for integer in integers]
    values, doubt = column(*(f"{one:,.{places}f}".translate(str.maketrans(",.", marks)) for one in numbers))
    assert doubt or values == numbers


PIECES = [*',,,;\t"\n\n\n\r .-%$([{', "a", "A", "1", "2", "3", "1.234", "1/2/2024", "n/a", "true", "1e999"]


@given(st.lists(st.sampled_from(PIECES), max_size=40))
def test_any_text_is_a_rectangle_with_distinct_names_or_is_refused(pieces):
    with suppress(RequestError):
        sheet = read("".join(pieces))
        assert all(sheet.columns)
        assert len({name.casefold() for name in sheet.columns}) == len(sheet.columns) > 0
        assert all(len(row) == len(sheet.columns) for row in sheet.rows)
        assert set(sheet.ambiguous) <= set(sheet.columns)


def test_a_number_that_a_workbook_pads_with_zeros_is_the_code_that_it_shows():
    data = io.BytesIO()
    with xlsxwriter.Workbook(data, {"in_memory": True}) as book:
        sheet = book.add_worksheet()
        sheet.write_row(2, 1, ["zip", "tax", "price"])
        formats = [book.add_format({"num_format": one}) for one in ("00000", r"000\-00\-0000", "0.000")]
        for row, values in enumerate([(2134, 12345678, 5), (90210, 123456789, 7.5)], 3):
            for at, value in enumerate(values):
                sheet.write(row, at + 1, value, formats[at])
    found = read(data.getvalue(), "people.xlsx").rows
    assert list(found) == [("02134", "012-34-5678", 5), ("90210", "123-45-6789", 7.5)]
