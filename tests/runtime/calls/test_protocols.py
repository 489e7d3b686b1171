import json
import re
from datetime import datetime
from zoneinfo import ZoneInfo

import httpx
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.rig import calls_of
from tests.support.scripted import call, say
from treecall.models.dialects.call_markup import read_call
from treecall.runtime.log.encoding import encoded
from treecall.tools.schema.numerals import exact_json

LONG = "1.123456789012345678"


def written(name, arguments):
    return {"tool_calls": [{"type": "function", "function": {"name": name, "arguments": arguments}}]}


async def run_all(office, *script, **settings):
    async with office.runtime(**{"writes": "allow"} | settings) as runtime:
        return await runtime.wait(await office.start(runtime, *script, tools=list(runtime.catalog.tools)))


async def approve_all(office, run, **settings):
    async with office.runtime(**settings) as runtime:
        await runtime.decide(run.id, *(write.id for write in run.pending.batch), approve=True)
        return await runtime.wait(run.id)


@pytest.mark.parametrize("dialect", ["native", "json", "code"])
@pytest.mark.parametrize("profile", ["standard", "small"])
async def test_what_a_document_says_of_an_argument_reaches_the_model(office, dialect, profile):
    model = office.settings(dialect)["model"] | {"profile": profile}
    await office.run(tools=["get_rate"], top={"model": model}, budget={"model_calls": 1})
    shown = json.dumps(office.model.requests[0]["messages"] + office.model.requests[0].get("tools", []))
    assert all(
        fact in shown for fact in ("In cents, not in euros", "format: decimal", "default: 25", "minimum: 0")
    )


async def test_numbers_are_sent_as_written_even_after_a_restart(office):
    first = written("pay", f'{{"amount": {LONG}, "version": 1.10, "extra": [9.90, 9.9], "count": 1e3}}')
    first["tool_calls"] += written("pay", f'{{"amount": "{LONG}9"}}')["tool_calls"]
    run = await run_all(office, written("get_rate", '{"least": 0.00005}'), first, say("Paid."), writes="ask")
    assert (await approve_all(office, run)).status == "completed"
    assert office.shop.received["GET /rate"][0][2] == "least=0.00005"
    assert [body.decode() for body in office.shop.bodies("POST /payments")] == [
        f'{{"amount":{LONG},"count":1000,"extra":[9.90,9.9],"version":"1.10"}}',
        f'{{"amount":{LONG}9}}',
    ]


async def test_a_program_passes_long_numbers_on_whole(office):
    code = 'pay(amount=get_rate(least=5 / 100_000)["rate"], extra=0.30000000000000000001)'
    await run_all(office, call("run_program", code=code))
    assert office.shop.received["GET /rate"][0][2] == "least=0.00005"
    assert office.shop.bodies("POST /payments") == [
        f'{{"amount":{LONG},"extra":0.30000000000000000001}}'.encode()
    ]


async def test_a_direct_call_keeps_its_digits(office):
    async with (
        office.service(writes="allow") as url,
        httpx.AsyncClient(headers={"Content-Type": "application/json"}) as client,
    ):
        await client.post(f"{url}/v1/tools/pay/call", content=f'{{"arguments": {{"amount": {LONG}}}}}')
    assert office.shop.bodies("POST /payments") == [f'{{"amount":{LONG}}}'.encode()]


@given(
    st.lists(
        st.from_regex(r"-?(0|[1-9][0-9]{0,25})(\.[0-9]{1,25})?([eE]-?[0-9]{1,2})?", fullmatch=True).filter(
            lambda text: text != "-0"
        )
    )
)
def test_any_json_number_survives_a_call(numbers):
    text = f'{{"all": [{", ".join(numbers)}]}}'
    assert exact_json(read_call("f", text).as_written) == text


async def test_a_declared_header_is_shown_and_a_field_that_is_left_out_is_named(office):
    run = await run_all(office, call("get_page"), call("put_page", **{"If-Match": '"v7"'}, title="New"))
    read, write = calls_of(run)
    assert 'etag: "v7"' in read.observation
    assert "cache-3" not in read.observation
    assert write.ok
    run = await run_all(office, call("put_page", **{"If-Match": '"v7"'}, owner={"id": 9, "name": "Ada"}))
    assert "read-only: id" in calls_of(run)[0].observation


async def test_a_program_uses_a_header_in_a_write_that_waits(office):
    code = 'get_page()\nput_page(If_Match=reply_headers()["etag"], title="New")'
    run = await approve_all(office, await run_all(office, call("run_program", code=code), writes="ask"))
    assert [effect.effect for effect in run.effects] == ["succeeded"]


@pytest.mark.parametrize("made", [call("get_report"), call("run_program", code="print(get_report())")])
async def test_a_read_that_is_not_ready_is_waited_for(office, made):
    run = await run_all(office, made, say("Done."))
    assert "done" in calls_of(run)[0].observation
    assert 1 < run.usage.tool_calls == len(office.shop.received["GET /report"]) <= 4


async def test_waiting_ends_at_the_sources_limit(office):
    assert calls_of(await run_all(office, call("get_report"), max_wait=0))[0].status == 202


async def test_asking_again_after_a_202_waits_for_the_answer_to_change(office):
    run = await run_all(office, call("start_job"), call("get_job"), call("get_job"), say("Done."))
    assert "done" in calls_of(run)[-1].observation
    assert len(office.shop.received["POST /jobs"]) == 1


@pytest.mark.parametrize(
    ("status", "effect", "arrived"),
    [
        (307, "succeeded", {"POST /new": [b'{"text":"hi"}']}),
        (308, "succeeded", {"POST /new": [b'{"text":"hi"}']}),
        (303, "succeeded", {"GET /new": [b""]}),
        (302, "unknown", {}),
    ],
)
async def test_a_redirected_write_is_made_once(office, status, effect, arrived):
    run = await run_all(office, call("move", status=str(status), text="hi"))
    assert [one.effect for one in run.effects] == [effect]
    assert {key: office.shop.bodies(key) for key in office.shop.received} == arrived | {
        "POST /moved": [b'{"text":"hi"}']
    }


@pytest.mark.parametrize(("status", "effect"), [("307", "failed"), ("303", "unknown")])
async def test_a_write_is_never_followed_to_another_origin(office, status, effect):
    made = call("move", status=status, to=f"{office.model_url}/v1/chat/completions", text="hi")
    run = await run_all(office, made, say("Stopped."), allow_redirects=[office.model_url])
    assert (run.effects[0].effect, len(office.model.requests)) == (effect, 2)


async def test_a_write_that_is_redirected_to_itself_is_not_sent_again(office):
    run = await run_all(office, call("move", status="307", to="", text="hi"), say("Stopped."))
    assert (run.effects[0].effect, len(office.shop.received["POST /moved"])) == ("unknown", 1)


async def test_a_303_is_relative_to_the_address_that_gave_it(office):
    await run_all(office, call("move", status="307", to="/v2/moved", text="hi"))
    assert list(office.shop.received) == ["POST /moved", "POST /v2/moved", "GET /v2/result"]


async def test_the_method_query_is_a_read(office):
    run = await run_all(office, call("search", text="hi"), say("Found."), writes="deny")
    assert (run.status, office.shop.bodies("QUERY /search")) == ("completed", [b'{"text":"hi"}'])


async def test_a_session_outlasts_an_approval_and_stays_in_its_run(office):
    run = await run_all(office, call("log_in"), call("shred"), say("Done."), cookies=True, writes="ask")
    run = await approve_all(office, run, cookies=True)
    assert run.effects[0].effect == "succeeded"
    assert office.shop.received["GET /home"][0][1]["Cookie"] == "sid=s3ss10n"
    assert "s3ss10n" not in "".join(encoded(entry.event) for entry in run.entries)
    assert calls_of(await run_all(office, call("shred"), cookies=True))[0].status == 401


@pytest.mark.parametrize(("cookies", "status"), [(True, 200), (False, 401)])
async def test_cookies_are_kept_only_if_the_source_says_so(office, cookies, status):
    run = await run_all(office, call("shred"), call("log_in"), call("shred"), cookies=cookies)
    assert calls_of(run)[2].status == status


@pytest.mark.parametrize("dialect", ["native", "json", "code"])
async def test_the_model_knows_the_day_and_prompts_still_share_their_start(office, dialect):
    zone = "Pacific/Kiritimati"
    days = {datetime.now(ZoneInfo(zone)).date().isoformat()}
    for _ in range(2):
        await office.run(
            tools=["get_rate"], dialect=dialect, top={"time_zone": zone}, budget={"model_calls": 1}
        )
    days.add(datetime.now(ZoneInfo(zone)).date().isoformat())
    said = re.search(rf"Today is \w+, ([\d-]+), in the time zone {zone} \(\+1400\)", office.model.prompt(0))
    assert said[1] in days
    assert len(days) > 1 or office.model.prompt(0) == office.model.prompt(1)


async def test_a_key_in_the_body_leaves_its_numbers_alone(office):
    key = {"api_key": {"name": "key", "value": "k3y-of-ours", "in": "body"}}
    await run_all(office, written("pay", f'{{"amount": {LONG}}}'), auth=key)
    assert office.shop.bodies("POST /payments") == [f'{{"amount":{LONG},"key":"k3y-of-ours"}}'.encode()]
