"""Tables as CSV and Excel files, and the questions that an empty console suggests."""

import csv
import io
from unittest.mock import patch

import openpyxl
import pytest

from tests.support.desk import DOCUMENT, Desk
from tests.support.people import client_for
from tests.support.servers import serving

LONG_ID = 1234567890123456789
TABLE = {
    "columns": ["=name", "value"],
    "rows": [["=1+1", -5], ["007", LONG_ID], ["a\x01b", ["x"]], ["é", None]],
}
KEYS = [{"name": "app", "key": "app"}, {"name": "other", "key": "other", "sources": []}]
OTHER = {"Authorization": "Bearer other"}


@pytest.fixture
async def http(rig):
    top = {"api_keys": KEYS, "retrieval": {"encoder": str(rig.folder / "none")}}
    async with (
        serving(Desk().__call__) as rig.shop_url,
        rig.service(top=top) as url,
        client_for(f"{url}/v1", Authorization="Bearer app") as client,
    ):
        yield client


def lines_of(reply):
    return list(csv.reader(io.StringIO(reply.raise_for_status().content.decode("utf-8-sig"))))


async def test_a_formula_stays_text_in_both_formats(http):
    assert lines_of(await http.post("/spreadsheets", json=TABLE)) == [
        ["'=name", "value"],
        ["'=1+1", "-5"],
        ["007", str(LONG_ID)],
        ["a\x01b", '["x"]'],
        ["é", ""],
    ]
    reply = await http.post("/spreadsheets", json=TABLE | {"format": "xlsx"})
    rows = list(openpyxl.load_workbook(io.BytesIO(reply.content)).active.iter_rows())
    assert [(cell.value, cell.data_type) for row in rows[:3] for cell in row] == [
        ("=name", "s"),
        ("value", "s"),
        ("=1+1", "s"),
        (-5, "n"),
        ("007", "s"),
        (str(LONG_ID), "s"),
    ]


async def test_what_a_file_cannot_hold_is_refused(http):
    for wrong in ({"rows": [[1]]}, {"columns": []}, {"rows": [["x" * 40_000, 1]], "format": "xlsx"}):
        assert (await http.post("/spreadsheets", json=TABLE | wrong)).status_code == 400


async def test_a_result_is_downloaded_only_by_whoever_sees_its_run(http):
    run = (await http.post("/runs", json={"sql": "SELECT id, title FROM tickets LIMIT 1"})).json()
    place = f"/runs/{run['id']}/result"
    assert lines_of(await http.get(place)) == [["id", "title"], ["1", "Ticket 1"]]
    assert (await http.get(place, headers=OTHER)).status_code == 404
    failed = (await http.post("/runs", json={"sql": "SELECT * FROM nothing"})).json()
    assert (await http.get(f"/runs/{failed['id']}/result")).json()["error"]["code"] == "no_result"


async def test_suggestions_are_about_the_tables_that_the_caller_may_read(http):
    suggested = (await http.get("/suggestions?limit=2")).json()["data"]
    assert [one["question"] for one in suggested] == [
        "How many tickets are there for each state?",
        "List all tickets by title.",
    ]
    assert (await http.get("/suggestions", headers=OTHER)).json() == {"data": []}


async def test_a_suggestion_groups_by_the_column_with_the_plainest_name(rig):
    ticket = DOCUMENT["components"]["schemas"]["Ticket"]
    fields = {"object_format_name": {"type": "string", "enum": ["sha1", "sha256"]}} | ticket["properties"]
    with patch.dict(ticket, properties=fields):
        async with (
            serving(Desk().__call__) as rig.shop_url,
            rig.service(top={"retrieval": {"encoder": str(rig.folder / "none")}}) as url,
            client_for(f"{url}/v1") as http,
        ):
            suggested = (await http.get("/suggestions")).json()["data"]
    assert suggested[0]["question"] == "How many tickets are there for each state?"
