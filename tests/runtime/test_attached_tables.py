"""An attached table reaches the model and its programs as one, in the charset that it was saved in."""

import base64
import io

import httpx
import pytest
import xlsxwriter

from tests.support.desk import program
from tests.support.rig import calls_of
from tests.support.scripted import say
from treecall import Agent
from treecall.compression.formats.files import file_with
from treecall.errors import RequestError
from treecall.runtime.attachments import Attached
from treecall.tools.formats.decoding import decode

UNTIDY = "Prices for March\n\nItem;Price\nTea;1,50\nJam;2,25\nOil;14,10\nTotal;17,85\n"
ROWS = [
    ["Prices for March"],
    [],
    ["Item", "Price"],
    ["Tea", 1.5],
    ["Jam", 2.25],
    ["Oil", 14.1],
    ["Total", 17.85],
]
PLAIN = "Item,Price\nTea,1.5\nJam,2.25\nOil,14.1"
POLISH = "miasto\nŁódź\n".encode("cp1250")


def workbook(*titles, rows=ROWS):
    with xlsxwriter.Workbook(data := io.BytesIO(), {"in_memory": True}) as book:
        for title in titles:
            sheet = book.add_worksheet(title)
            for at, row in enumerate(rows):
                sheet.write_row(at, 0, row)
    return file_with(data.getvalue(), "prices.xlsx")


async def output(office, file, code):
    async with office.runtime() as runtime:
        started = await office.start(runtime, program(code), say("Done."), files=[Attached(file)])
        return calls_of(await runtime.wait(started))[0].observation


@pytest.mark.parametrize("file", [workbook("March"), file_with(UNTIDY.encode(), "prices.csv")])
async def test_the_model_and_a_program_get_the_table(office, file):
    code = 'print([row["Price"] for row in sql("SELECT * FROM files.prices")])'

    said = await output(office, file, code)
    assert said.startswith("[1.5, 2.25, 14.1]") and "passed over as totals" in said
    assert "The table prices has 3 rows" in office.model.prompt(0) and PLAIN in office.model.prompt(0)


async def test_a_program_reads_a_workbook_as_csv(office):
    file = workbook("March")

    assert await output(office, file, f"print(read_file('{file.file.id}'))") == PLAIN


async def test_a_row_that_may_be_a_total_is_named(office):
    file = workbook("March", rows=[["Item", "Price"], ["Tea", 10], ["Jam", 20], ["All", 30]])

    assert "Row 4 has `30`" in await output(office, file, f"read_file('{file.file.id}')")
    assert "Row 4 has `30`" in office.model.prompt(0)


async def test_several_sheets_are_named(office):
    file = workbook("March", "April")

    assert "several sheets: March, April" in await output(office, file, f"read_file('{file.file.id}')")
    assert "files.prices_april" in office.model.prompt(0)


async def test_a_broken_workbook_is_a_message_with_the_cause(office):
    file = file_with(workbook("March").data[:200], "prices.xlsx")

    assert "prices.xlsx" in await output(office, file, f"read_file('{file.file.id}')")
    assert "cannot be read as a table: prices.xlsx" in office.model.prompt(0)


@pytest.mark.parametrize("rows", [1, 20])
@pytest.mark.parametrize(
    "cell",
    ["£3", "£1.50", "5 €", "Müller", "Größe", "½ m²", "it\u2019s", "Conceição", "AÇÃO", "Hämäläinen", "Añó"],
)
def test_excels_western_csv_is_read_right(cell, rows):
    text = "item,value\r\n" + f"Tea,{cell}\r\n" * rows
    found = file_with(text.encode("cp1252"), "a.csv", "application/vnd.ms-excel")

    assert (decode(found.data, found.file.media_type), found.file.charset) == (text, "windows-1252")


@pytest.mark.parametrize("charset", ["utf-8", "utf-8-sig", "utf-16"])
def test_unicode_is_recognised(charset):
    text = "名前,都市\nŁukasz,£3\n"
    found = file_with(text.encode(charset), "a.csv")

    assert decode(found.data, found.file.media_type) == text


async def test_a_program_gets_pounds_and_the_model_the_charset(office):
    file = file_with("item,note\nTea,£3 off\n".encode("cp1252"), "a.csv")

    assert "£3 off" in await output(office, file, f"print(read_file('{file.file.id}'))")
    assert "a.csv was read as windows-1252" in office.model.prompt(0)


async def test_python_can_give_the_charset(office, tmp_path):
    (path := tmp_path / "a.csv").write_bytes(POLISH)
    async with Agent(office.settings()) as agent:
        run = await agent.sql("SELECT * FROM a", files=[path], charset="windows-1250")
        with pytest.raises(RequestError, match="no charset 'rot13'"):
            await agent.sql("SELECT * FROM a", files=[path], charset="rot13")

    assert (run.result.rows[0][0], run.files[0].charset) == ("Łódź", "windows-1250")
    assert "read as windows-1250" in run.result.notes[0]


async def test_rest_can_give_the_charset(office):
    inline = {"name": "a.csv", "data": base64.b64encode(POLISH).decode(), "charset": "cp1250"}
    async with office.service() as url, httpx.AsyncClient(base_url=url) as client:
        upload = await client.post("/v1/files", files={"file": ("a.csv", POLISH)}, data={"charset": "cp1250"})
        for file in (inline, upload.json()["id"]):
            run = await client.post("/v1/runs", json={"sql": "SELECT * FROM a", "files": [file]})
            assert run.json()["result"]["rows"] == [["Łódź"]]

    assert upload.json()["charset"] == "cp1250"
