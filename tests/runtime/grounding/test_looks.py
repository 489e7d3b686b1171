"""What is read before a model sees a task, and what a served model is told of it."""

from tests.support.depot import Depot
from tests.support.scripted import say
from treecall.runtime.access import Access
from treecall.runtime.grounding.samples import MOST_REQUESTS
from treecall.runtime.log.events import Looked

TASK = "Move van-003 to the Brigton garage."


def grounded(rig, **source):
    settings = rig.settings(**source)
    rig.model.otherwise, rig.model.clears_runs = say("Fine."), True
    return settings | {"model": settings["model"] | {"grounded_arguments": True}}


async def run_of(rig, runtime, task=TASK, **options):
    rig.shop.requests.clear()
    return await runtime.wait(await rig.start(runtime, task=task, **options))


async def test_a_served_model_is_told_which_records_the_task_names(depot):
    async with depot.runtime(top=grounded(depot)) as runtime:
        run = await run_of(depot, runtime)
    van, garage = depot.shop.named("vans", "van-003"), depot.shop.named("garages", "Brighton")
    assert f'"van-003": vans.name = "van-003" (id = "{van["id"]}")' in depot.model.prompt(0)
    assert (
        f'"Brigton": garages.name = "Brighton" (id = "{garage["id"]}"), if it is misspelt'
        in depot.model.prompt(0)
    )
    looks = [entry.event for entry in run.entries if isinstance(entry.event, Looked)]
    assert sum(one.requests for one in looks) == run.usage.tool_calls == len(depot.shop.requests)


async def test_only_lists_of_records_are_looked_at(depot):
    async with depot.runtime(top=grounded(depot)) as runtime:
        await run_of(depot, runtime, "End the session at the Brighton garage, and log out.")
    assert depot.shop.requests and not depot.shop.writes and "GET /logout" not in depot.shop.requests


async def test_a_task_without_names_costs_no_request(depot):
    async with depot.runtime(top=grounded(depot)) as runtime:
        await run_of(depot, runtime, "How many vans are there?")
    assert depot.shop.requests == []


async def test_names_are_kept_for_each_caller_apart(depot):
    async with depot.runtime(top=grounded(depot)) as runtime:
        counts = [
            (await run_of(depot, runtime, "Is van-999 there?", access=Access(who))).usage.tool_calls
            for who in ("ada", "ada", "bo")
        ]
    assert counts[0] == counts[2] > 0 == counts[1]


async def test_a_name_beyond_the_first_pages_is_found_by_the_apis_search(depot):
    depot.shop.records["vans"] = Depot(5000).records["vans"]
    async with depot.runtime(top=grounded(depot)) as runtime:
        await run_of(depot, runtime, "Retire van-4321.")
    assert 'vans.name = "van-4321"' in depot.model.prompt(0)
    assert (
        any("q=van-4321" in one for one in depot.shop.requests)
        and len(depot.shop.requests) < MOST_REQUESTS / 3
    )


async def test_a_look_that_fails_costs_the_run_nothing_else(forge):
    forge.shop.faults["GET /repos/search"] = 503
    async with forge.runtime(top=grounded(forge, retries=0)) as runtime:
        run = await run_of(forge, runtime, "What is issue 4 in acme/billing about?")
    assert run.answer == "Fine." and forge.shop.requests.count("GET /repos/search") == 1


async def test_a_key_is_never_told_from_an_earlier_look(depot):
    async with depot.runtime(top=grounded(depot)) as runtime:
        await run_of(depot, runtime)
        old, new = depot.shop.named("vans", "van-003"), depot.shop.named("vans", "van-005")
        old["name"], new["name"] = "spare", "van-003"
        await run_of(depot, runtime)
    assert new["id"] in depot.model.prompt(-1) and old["id"] not in depot.model.prompt(-1)
