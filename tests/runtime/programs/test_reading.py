"""Programs that read: what they get, what the model is told, and where they are stopped."""

import json
import time

import pytest
from aiohttp import web

from tests.support.desk import TOOLS, program
from tests.support.rig import calls_of
from tests.support.scripted import GIVE_UP, call, say
from tests.support.shop import status
from treecall.planners import planner_names
from treecall.runtime.programs import sandbox

DONE = say("Done.")


async def outputs(desk, *codes, **settings):
    run = await desk.run(*map(program, codes), DONE, tools=TOOLS, **settings)
    return [made.observation for made in calls_of(run)]


@pytest.mark.parametrize("planner", planner_names())
async def test_a_program_gets_every_page_and_the_model_only_what_it_prints(desk, planner):
    code = 'print(sum(one["hours"] for one in list_tickets()["tickets"]))'
    run = await desk.run(program(code), DONE, planner=planner, tools=TOOLS)

    (made,) = calls_of(run)
    assert (run.status, made.observation, made.program) == ("completed", "78", "finished")
    assert (run.usage.model_calls, run.usage.tool_calls) == (2, 3)
    assert [inner.name for inner in made.calls] == ["list_tickets"]
    assert [one.name for one in run.evidence] == ["run_program"]
    assert "Ticket 7" not in desk.model.prompt(1)


@pytest.mark.parametrize(
    ("code", "output"),
    [
        ('get_ticket(3)["title"]', "Ticket 3"),
        ('get_team()["members"][:1]', '[{"login": "a"}]'),
        ('len(list_tickets("open")["tickets"])', "12"),
        ('len(list_tickets(offset=10)["tickets"])', "2"),
        ("x = 1", "The program printed nothing."),
        ('print("a")\nexit()\nprint("b")', "a"),
        ('try:\n  get_ticket(99)\nexcept Exception as e:\n  print("404" in str(e))', "True"),
        ("import datetime\nprint(datetime.date.today().year > 2020)", "True"),
    ],
)
async def test_tools_are_plain_functions(desk, code, output):
    assert await outputs(desk, code) == [output]


async def test_variables_and_functions_last_without_a_second_request(desk):
    first = 'rows = list_tickets()["tickets"]\nn = 1\ndef title(n):\n  return get_ticket(n)["title"]\n1 / 0'
    said = await outputs(desk, first, "n += 1", "print(len(rows), title(n))")

    assert "line 5" in said[0] and "ZeroDivisionError" in said[0]
    assert said[2] == "12 Ticket 2"
    assert len(desk.shop.received) == 4


async def test_random_numbers_and_times_keep_their_values_in_later_programs(desk):
    first = "import random, time\nsleep(0.01)\nkept = random.random(), time.time()\nprint(kept)"
    said = await outputs(desk, first, "print(kept)")

    assert said[0] == said[1]


async def test_another_branch_has_other_variables(desk):
    script = program("secret = 1"), GIVE_UP, program("print(secret)"), DONE
    run = await desk.run(*script, planner="dfsdt", tools=TOOLS)

    assert run.nodes[2].parent is None
    assert "`secret` is not defined" in calls_of(run)[1].observation


@pytest.mark.parametrize(
    ("code", "advice"),
    [
        ('get_ticket(1)["titel"]', "title"),
        ('for one in list_tickets():\n  one["id"]', "list_tickets returns {tickets: [Ticket]"),
        ('get_team()["people"]', "members: [{login: str}]"),
        ("get_ticket(99)", "HTTP 404"),
        ('get_ticket("x")', "`id` must be integer"),
        ("get_ticket(id=print)", "Arguments are texts"),
    ],
)
async def test_an_error_says_where_and_what_would_be_right(desk, code, advice):
    (said,) = await outputs(desk, code)

    assert said.startswith("Error at line") and advice in said


async def test_a_shape_that_no_document_has_is_learned_for_later_runs(desk):
    async with desk.runtime() as runtime:
        for _ in range(2):
            await runtime.wait(await desk.start(runtime, program("get_team()"), DONE, tools=TOOLS))

    first, second = (json.dumps(desk.model.requests[at]["tools"]) for at in (0, 2))
    assert "login" not in first and "members: [{login: str}]" in second
    assert "hours: int" in first


async def test_long_output_is_cut_to_the_budget_and_kept(desk):
    async with desk.runtime() as runtime:
        script = program('print([{"n": n} for n in range(5000)])\n1 / 0'), DONE
        run = await runtime.wait(
            await desk.start(runtime, *script, tools=TOOLS, budget={"observation_tokens": 200})
        )
        (made,) = calls_of(run)
        whole = await runtime.reply(run.id, made.reply)

        assert await runtime.observer.count(made.observation) <= 200
    assert "ZeroDivisionError" in made.observation and b"4999" in whole.body


async def test_hidden_fields_and_secrets_stay_out_of_a_program(desk):
    desk.shop.faults["/tickets/1"] = [
        lambda r: web.json_response({"owner": "a", "h": r.headers["Authorization"]})
    ]
    settings = {"auth": {"bearer": "hunter2-hunter2"}, "fields": {"get_*": {"drop": ["owner"]}}}
    (said,) = await outputs(desk, 'one = get_ticket(1)\nprint(list(one), one["h"][::-1])', **settings)

    assert said.startswith("['h']") and "2retnuh" not in said
    assert not any(b"hunter2" in file.read_bytes() for file in (desk.folder / "data").glob("runs.*"))


async def test_reads_overlap_in_parallel_within_the_sources_limit(desk):
    desk.shop.delay = 0.02
    said = await outputs(
        desk, 'print([one["id"] for one in parallel(get_ticket, range(1, 13))])', concurrency=4
    )

    assert said == [str(list(range(1, 13)))]
    assert desk.shop.most_at_once == 4


async def test_a_program_may_poll(desk):
    desk.shop.faults["/tickets/1"] = [lambda _: web.json_response({"state": "busy"})] * 5
    started = time.monotonic()
    said = await outputs(desk, 'while get_ticket(1)["state"] == "busy":\n  sleep(0.02)\nprint("free")')

    assert said == ["free"] and time.monotonic() - started > 0.1


@pytest.mark.parametrize(
    ("code", "cause"),
    [
        ("while True: pass", "computed for more"),
        ('x = "a" * 10**9', "needs more than"),
        ('while True: print("a" * 1000)', "prints more than"),
        ('re.match("(a+)+$", "a" * 50 + "!")', "computed for more"),
        ('while True: re.match("(a+)+$", "a" * 16 + "!")', "computed for more"),
        ('re.sub("", "a" * 10**5, "b" * 10**4)', "needs more than"),
        ("sleep(10**6)", "no time left"),
        ("while True:\n  try: get_ticket('x')\n  except Exception: pass", "at most 30 calls"),
    ],
)
async def test_a_limit_stops_the_program_and_not_the_run(desk, monkeypatch, code, cause):
    monkeypatch.setitem(sandbox._LIMITS, "max_feed_duration_secs", 0.3)
    monkeypatch.setattr(sandbox, "CPU_SECONDS", 1)
    first, second = await outputs(desk, code, "print(2)", budget={"tool_calls": 30})

    assert cause in first and second == "2"


@pytest.mark.parametrize(
    "code", ["open('notes.txt')", "import os", "import socket", "eval('1')", "import pathlib"]
)
async def test_there_are_no_files_network_or_environment(desk, code):
    assert (await outputs(desk, code))[0].startswith("Not run.")


async def test_pages_count_against_the_budget_and_a_part_is_never_returned(desk):
    run = await desk.run(
        program("list_tickets()"), call("get_ticket", id=1), DONE, tools=TOOLS, budget={"tool_calls": 2}
    )

    in_program, ordinary = calls_of(run)
    assert not in_program.ok and "Not every row could be read" in in_program.observation
    assert "all of its 2 requests" in ordinary.observation
    assert len(desk.shop.received) == 2


async def test_an_ordinary_call_says_that_more_pages_exist(desk):
    run = await desk.run(call("list_tickets"), call("list_tickets", offset=10), DONE, tools=TOOLS)

    first, last = calls_of(run)
    assert "offset=5" in first.observation and "More pages" not in last.observation


async def test_an_outage_inside_a_program_is_one_for_the_planner(desk):
    desk.shop.faults["/tickets/1"] = [status(503)] * 2
    script = program("get_ticket(1)"), program("get_ticket(id=1)"), program("print(3)"), DONE
    run = await desk.run(*script, planner="adaptive", retries=0, tools=TOOLS)

    assert [node.parent for node in run.nodes] == [None, 1, None, 3]


async def test_programs_can_be_turned_off(desk):
    run = await desk.run(program("get_ticket(1)"), DONE, tools=TOOLS, top={"programs": False})

    assert "run_program" not in run.tools and calls_of(run)[0].fault == "tool"
    assert desk.shop.received == []


async def test_the_model_hears_of_a_list_that_may_mislead_it(desk):
    desk.shop.faults["/team"] = [lambda _: web.json_response({"members": [{}], "total_count": 40})]
    codes = 'print(len(list_tickets(state="closed")["tickets"]))', 'print(len(get_team()["members"]))'
    emptied, short = await outputs(desk, *codes)

    assert emptied.startswith("0\n") and "state was a guess" in emptied
    assert short.startswith("1\n") and "the API has 40 rows" in short


async def test_the_model_hears_of_a_large_limit_that_nobody_asked_for(desk):
    desk.shop.tickets *= 10
    desk.shop.page = 100
    (said,) = await outputs(desk, 'print(len(list_tickets(limit=100)["tickets"]))')

    assert said.startswith("100\n") and "stopped at limit=100" in said


async def test_the_model_hears_of_a_list_that_a_write_answered_with(desk):
    desk.shop.faults["/tickets"] = [lambda _: web.json_response({"results": [{"id": 1}], "has_more": True})]
    (said,) = await outputs(desk, 'create_ticket("x")\nprint(1)', writes="allow")

    assert "Not every row of create_ticket" in said and "`read_only`" in said
    assert len(desk.shop.writes) == 1


async def test_a_helper_may_name_the_types_of_the_stubs(desk):
    code = 'def same(one: Ticket) -> Ticket:\n  return one\nprint(same(get_ticket(2))["id"])'

    assert await outputs(desk, code) == ["2"]
