import base64
import re
import sys
from urllib.parse import parse_qs

import httpx
import openai
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support import mcp_server
from tests.support.office import NOTES, PDF, PNG, last_json
from tests.support.rig import calls_of
from tests.support.scripted import call, say
from treecall import Agent
from treecall.compression.formats.files import file_with
from treecall.errors import RequestError
from treecall.runtime.attachments import Attached
from treecall.tools.files import FILE_ID
from treecall.tools.schema.file_fields import file_form

PLAIN = {"retrieval": {"k": 30}}
KEYS = {"api_keys": [{"name": "ada", "key": "ada-key"}, {"name": "bob", "key": "bob-key"}]}
PHOTO = file_with(PNG, 'Café "view".png')


def last_file(body):
    return FILE_ID.findall("\n".join(message["content"] or "" for message in body["messages"]))[-1]


def program(code):
    return call("run_program", code=code)


async def run_with(office, *script, files=(PHOTO,), **settings):
    async with office.runtime(**{"writes": "allow"} | settings) as runtime:
        tools = list(runtime.catalog.tools)
        return await runtime.wait(
            await office.start(runtime, *script, tools=tools, files=list(map(Attached, files)))
        )


async def test_a_file_is_uploaded_byte_for_byte_under_its_own_name(office):
    key = {"api_key": {"name": "key", "value": "k3y-of-ours", "in": "body"}}
    await run_with(
        office, lambda body: call("upload_photo", photo=last_file(body), caption="Hé"), say("Sent."), auth=key
    )
    assert office.shop.bodies("POST /photos") == [("Café %22view%22.png", "image/png", PNG, "Hé")]
    assert "image/png, 776 bytes" in office.model.prompt(0)


async def test_a_file_can_be_a_whole_body_or_base64_in_json_or_in_a_form(office):
    file = PHOTO.file.id
    await run_with(
        office,
        call("set_avatar", body=file),
        call("send_letter", scan=file, text=f"See {file}."),
        call("send_fax", scan=file),
    )
    [(body, headers, _)] = office.shop.received["PUT /avatar"]
    assert (body, headers["Content-Type"]) == (PNG, "image/png")
    encoded = base64.b64encode(PNG).decode()
    assert last_json(office.shop, "POST /letters") == {"scan": encoded, "text": f"See {file}."}
    assert parse_qs(office.shop.bodies("POST /faxes")[0].decode()) == {"scan": [encoded]}


async def test_a_text_file_is_shown_read_and_sent_as_text(office):
    text = "".join(f'line "{number}" café\n' for number in range(2000))
    file = file_with(text.encode("utf-16"), "log.txt")
    more = call("read_reply", reply=file.file.id, where="1999")
    run = await run_with(office, more, call("send_letter", text=file.file.id), files=[file])
    assert 'line "0" café' in office.model.prompt(0)
    assert "1999" in calls_of(run)[0].observation
    assert last_json(office.shop, "POST /letters") == {"text": text}


@pytest.mark.parametrize(
    ("made", "problem"),
    [
        (call("upload_photo", photo="file_" + "0" * 16), "There is no file"),
        (call("move", to=PHOTO.file.id), "cannot take a file"),
    ],
)
async def test_a_file_that_is_unknown_or_out_of_place_is_not_sent(office, made, problem):
    assert problem in calls_of(await run_with(office, made))[0].observation
    assert not office.shop.received


async def test_an_approver_sees_the_file_and_it_outlasts_a_restart(office):
    run = await run_with(office, call("upload_photo", photo=PHOTO.file.id), writes="ask")
    assert "776 bytes" in run.pending.text
    assert len(run.pending.request.body) < 400
    async with office.runtime() as runtime:
        await runtime.decide(run.id, run.pending.id, approve=True)
        await runtime.wait(run.id)
    assert office.shop.bodies("POST /photos")[0][2] == PNG


async def test_a_download_is_linked_for_its_owner_alone_and_goes_with_its_run(office):
    office.model.script = [call("get_invoice"), say("Here it is.")]
    async with office.service(top=KEYS) as url, httpx.AsyncClient(base_url=url) as client:
        ada, bob = ({"Authorization": f"Bearer {name}-key"} for name in ("ada", "bob"))
        run = (
            await client.post("/v1/runs", json={"input": "My invoice", "tools": ["get_invoice"]}, headers=ada)
        ).json()
        [file] = run["files"]
        assert run["answer"] == f"Here it is.\n\n[Rechnung März.pdf]({url}/v1/files/{file['id']}/content)"
        reply = await client.get(file["url"], headers=ada)
        assert (reply.content, reply.headers["content-type"]) == (PDF, "application/pdf")
        whole = run["nodes"][0]["calls"][0]["reply"]
        assert (await client.get(f"/v1/runs/{run['id']}/replies/{whole}", headers=ada)).content == PDF
        assert [(await client.get(file["url"], headers=one)).status_code for one in (bob, {})] == [404, 401]
        stolen = await client.post("/v1/runs", json={"input": "Send it", "files": [file["id"]]}, headers=bob)
        assert stolen.json()["error"]["code"] == "file_not_found"

        office.model.script = [lambda body: call("upload_photo", photo=last_file(body))]
        asked = {"input": "Upload it", "continues": run["id"], "tools": ["upload_photo"]}
        later = (await client.post("/v1/runs", json=asked, headers=ada)).json()
        assert later["pending"]["names"][0]["id"] == file["id"]
        await client.delete(f"/v1/runs/{run['id']}", headers=ada)
        assert (await client.get(file["url"], headers=ada)).status_code == 404


async def test_a_text_download_is_both_read_and_linked_where_the_answer_names_it(office):
    run = await run_with(office, call("get_export"), lambda body: say(f"See `{last_file(body)}`."), files=())
    assert "Ada,36" in calls_of(run)[0].observation
    assert re.fullmatch(r"See \[people.csv\]\(/v1/files/file_\w+/content\)\.", run.answer)


async def test_base64_in_a_reply_is_read_and_edited_as_text(office):
    edited = NOTES.replace("3", "4")
    run = await run_with(
        office, call("get_notes"), call("put_notes", content=edited, encoding="base64"), files=()
    )
    assert "tea 3" in calls_of(run)[0].observation
    assert base64.b64decode(last_json(office.shop, "PUT /notes")["content"]).decode() == edited


@pytest.mark.parametrize("name", ["notes", "secrets"])
async def test_a_program_sends_back_what_it_read_as_it_came(office, name):
    await run_with(office, program(f"put_{name}(**get_{name}())"), files=())
    async with httpx.AsyncClient() as client:
        original = (await client.get(f"{office.shop_url}/{name}")).json()
    original |= {"content": original["content"].strip()} if name == "notes" else {}
    assert last_json(office.shop, f"PUT /{name}") == original


async def test_a_value_that_is_base64_already_is_not_encoded_again(office):
    await run_with(office, call("send_letter", scan="/wD+"), call("send_letter", scan="text:abcd"), files=())
    assert office.shop.bodies("POST /letters") == [b'{"scan":"/wD+"}', b'{"scan":"YWJjZA=="}']


def b64(data):
    return base64.b64encode(data).decode()


async def test_a_record_goes_back_as_it_came_however_it_marks_its_base64(office):
    office.shop.record = {
        "body": {"body": b64(b"Two words"), "value": "12 EUR", "encoding": "base64"},
        "word": {"content": b64(b"true\n"), "encoding": "base64"},
        "named": {"note_base64": b64(b"Two words"), "csv_b64": b64("café;3\n".encode("latin-1") * 20)},
        "avatar": f"data:image/png;base64,{b64(PNG)}",
    }
    run = await run_with(office, program("one = get_record()\nput_record(body=one)\nprint(one)"), files=())
    assert last_json(office.shop, "PUT /record") == office.shop.record
    assert calls_of(run)[0].observation.count("Two words") == 2


async def test_text_is_not_encoded_on_a_guess(office):
    records = [
        {"title": "base64", "content": "What is it?"},
        {"response_format": "base64", "data": "Draw this."},
        {"text_to_base64": "Two words"},
    ]
    await run_with(office, call("put_record", body=records), files=())
    assert last_json(office.shop, "PUT /record") == records


async def test_short_lines_are_text_and_base64_may_lack_its_padding(office):
    lines, unpadded = "node_modules\ndist\n", b64(b"Hello, world!").rstrip("=")
    await run_with(office, call("put_secrets", data={"a": lines, "b": unpadded, "c": "hunter2"}), files=())
    sent = {"a": b64(lines.encode()), "b": unpadded, "c": b64(b"hunter2")}
    assert last_json(office.shop, "PUT /secrets") == {"data": sent}


async def test_a_header_is_encoded_as_the_model_was_told(office):
    await run_with(office, *(call("list_images", **{"X-Auth": one}) for one in ("text:{}", "a.b")), files=())
    assert [headers["X-Auth"] for _, headers, _ in office.shop.received["GET /images"]] == ["e30=", "a.b"]


@pytest.mark.parametrize(
    ("said", "form"),
    [
        ("new or updated file content, it must be base64 encoded", "base64"),
        ("The secret, as a base64-encoded string.\nIt must be empty if a driver is set.", "base64"),
        ("A URL or base64 encoded data.", None),
        ("Plain text, not base64 encoded.", None),
        ("The script, which will be base64 encoded by the server.", None),
    ],
)
def test_a_description_may_ask_for_base64(said, form):
    assert file_form({"type": "string", "description": said}) == form


@pytest.mark.parametrize("charset", ["utf-16", "utf-16-le"])
async def test_a_whole_body_keeps_its_bytes_in_any_charset(office, charset):
    file = file_with("<svg/>".encode(charset), "a.svg", f"image/svg+xml; charset={charset}")
    await run_with(office, call("set_avatar", body=file.file.id), files=[file])
    assert office.shop.bodies("PUT /avatar") == [file.data]


async def test_a_file_is_never_sent_as_damaged_text(office):
    pdf = file_with(b"%PDF-1.4\n1 0 obj\n", "a.pdf", "application/octet-stream")
    latin = file_with("Prices in café".encode("latin-1"), "a.csv", charset="utf-8")
    made = [call("send_letter", text=one.file.id) for one in (pdf, latin)]
    run = await run_with(office, *made, files=[pdf, latin])
    assert office.shop.bodies("POST /letters") == [f'{{"text":"{b64(pdf.data)}"}}'.encode()]
    assert "charset" in calls_of(run)[1].observation


async def test_an_mcp_tools_image_is_a_file_to_link_and_to_pass_on(office):
    sources = [*office.settings(writes="allow")["sources"]]
    sources.append({"name": "mcp", "mcp": {"command": [sys.executable, mcp_server.__file__]}})
    run = await run_with(office, call("picture"), say("Here."), files=(), top={"sources": sources})
    assert "A dot" in calls_of(run)[0].observation
    assert "[image.png](" in run.answer
    code = 'upload_photo(photo=picture()["files"][0])'
    await run_with(office, program(code), files=(), top={"sources": sources})
    assert office.shop.bodies("POST /photos") == [("image.png", "image/png", b"12345", None)]


async def test_a_program_passes_files_on_and_makes_new_ones_with_one_approval(office):
    code = """
upload_photo(photo=get_invoice())
copy = new_file("loud.csv", get_export().upper())
upload_photo(photo=copy)
print(read_file(copy))
"""
    run = await run_with(office, program(code), say("Done."), files=(), writes="ask")
    async with office.runtime() as runtime:
        await runtime.decide(run.id, *(write.id for write in run.pending.batch), approve=True)
        run = await runtime.wait(run.id)
    sent = [one[:3] for one in office.shop.bodies("POST /photos")]
    assert sent == [
        ("Rechnung März.pdf", "application/pdf", PDF),
        ("loud.csv", "text/csv", b"NAME,AGE\nADA,36\n"),
    ]
    assert run.status == "completed"
    assert "ADA,36" in calls_of(run)[0].observation


async def test_openai_clients_attach_files_by_upload_and_inline(office):
    encoded = base64.b64encode(PNG).decode()
    async with (
        office.service(writes="allow", top=PLAIN) as url,
        openai.AsyncOpenAI(base_url=f"{url}/v1", api_key="x") as client,
    ):
        upload = await client.files.create(file=("a.png", PNG), purpose="user_data")
        await client.files.create(file=("b.pdf", PDF), purpose="user_data")
        assert [one.filename async for one in client.files.list(extra_query={"limit": 1})] == [
            "b.pdf",
            "a.png",
        ]
        assert (await client.files.content(upload.id)).content == PNG
        office.model.script = [lambda body: call("upload_photo", photo=last_file(body)), say("Sent.")] * 4
        for part in (
            {"type": "file", "file": {"file_id": upload.id}},
            {"type": "file", "file": {"filename": "c.png", "file_data": encoded}},
            {"type": "image_url", "image_url": {"url": f"data:image/png;base64,{encoded}"}},
        ):
            content = [{"type": "text", "text": "Upload this photo"}, part]
            await client.chat.completions.create(
                model="treecall", messages=[{"role": "user", "content": content}]
            )
        content = [
            {"type": "input_file", "filename": "d.png", "file_data": f"data:image/png;base64,{encoded}"}
        ]
        await client.responses.create(model="treecall", input=[{"role": "user", "content": content}])
        await client.files.delete(upload.id)
        with pytest.raises(openai.NotFoundError):
            await client.files.retrieve(upload.id)
    sent = [one[:3] for one in office.shop.bodies("POST /photos")]
    assert sent == [(name, "image/png", PNG) for name in ("a.png", "c.png", "image.png", "d.png")]


async def test_an_agent_takes_paths_and_gives_bytes(office, tmp_path):
    (path := tmp_path / "view.png").write_bytes(PNG)
    office.model.script = [lambda body: call("upload_photo", photo=last_file(body)), call("get_invoice")]
    async with Agent(office.settings(writes="allow")) as agent:
        run = await agent.run("Go", files=[path], tools=["upload_photo", "get_invoice"])
        assert [await agent.read_file(file.id) for file in run.files] == [PNG, PDF]
        with pytest.raises(RequestError, match="cannot read"):
            await agent.run("Go", files=[tmp_path / "missing.png"])
    assert office.shop.bodies("POST /photos")[0][0] == "view.png"


@given(st.text(), st.text())
def test_no_name_or_type_can_break_out_of_a_header_or_a_folder(name, media_type):
    file = file_with(b"x", name, media_type).file
    assert (file.name + file.media_type).isprintable()
    assert file.name.strip(".")
    assert not {"/", "\\"} & set(file.name)
