import re

import pytest

from treecall.config import RetrievalConfig, SourceConfig
from treecall.retriever import Retriever
from treecall.retriever.ranking import Limit
from treecall.tools import Catalog, Tool
from treecall.tools.http.endpoint import Body, Endpoint
from treecall.tools.resources.index import Resources


def operation(name, method, path, source="api", description="", more=()):
    required = re.findall(r"{(\w+)}", path)
    properties = {one: {"type": "string"} for one in (*required, *more)}
    return Tool(
        name=name,
        source=source,
        method=method,
        path=path,
        description=description,
        schema={"type": "object", "properties": properties, "required": required},
        endpoint=Endpoint(body=Body("application/json") if method in ("POST", "PUT", "PATCH") else None),
    )


def retriever_of(tools, folder, k=5):
    sources = {tool.source: SourceConfig(name=tool.source, openapi="api.json") for tool in tools}
    return Retriever(tools, RetrievalConfig(k=k), folder, Resources(tools, sources))


def resource(noun, parent=""):
    """As generated documents have it: names, and no descriptions."""
    many = f"{parent}/{noun}s"
    yield from (operation(f"{verb}_{noun}s", verb.upper(), many) for verb in ("get", "delete"))
    yield operation(f"create_{noun}", "POST", many)
    for verb, method in {"get": "GET", "update": "PUT", "patch": "PATCH", "delete": "DELETE"}.items():
        yield operation(f"{verb}_{noun}", method, many + "/{id}")


REST = [*resource("bucket"), *resource("group", "/buckets/{bucket_id}"), *resource("account")]


@pytest.fixture
def rest(tmp_path):
    return retriever_of(REST, tmp_path)


@pytest.mark.parametrize(
    ("task", "name"),
    [
        ("Which buckets are there?", "get_buckets"),
        ("Who may write to the bucket blog?", "get_bucket"),
        ("Remove the account bob", "delete_account"),
        ("Create a bucket called blog", "create_bucket"),
        ("Lösche bitte das Konto von bob", "delete_account"),
        ("List the groups of the bucket blog", "get_groups"),
    ],
)
async def test_the_kind_of_action_picks_among_a_resources_operations(rest, task, name):
    assert name in [hit.tool.name for hit in await rest.search(task, 3)]


@pytest.mark.parametrize(
    ("task", "k"),
    [("List the accounts. Delete the bucket blog.", 5), ("List the accounts and delete the bucket blog", 6)],
)
async def test_each_intent_gets_a_tool(rest, task, k):
    assert {"get_accounts", "delete_bucket"} <= {hit.tool.name for hit in await rest.search(task, k)}


async def test_a_follow_up_takes_its_object_from_the_conversation(rest):
    assert "delete_account" in [
        tool.name for tool in await rest.select(["Show the account bob", "Delete it"])
    ]


async def test_a_prerequisite_is_explained_and_offered_first(tmp_path):
    tools = [
        operation("reviews", "GET", "/movies/{id}/reviews"),
        operation("lookup", "GET", "/search/movies"),
        *resource("account"),
    ]
    retriever = retriever_of(tools, tmp_path, k=2)
    _, second = await retriever.search("reviews of Alien", 2)
    assert second.reason == "finds id for reviews"
    assert [tool.name for tool in await retriever.select(["reviews of Alien"])] == ["lookup", "reviews"]


async def test_a_post_is_judged_by_its_name(tmp_path):
    tools = [operation(name, "POST", f"/{name}") for name in ("deleteInvoice", "createInvoice", "getInvoice")]
    [hit] = await Retriever(tools, RetrievalConfig(), tmp_path).search("What is on invoice 7?", 1)
    assert hit.tool.name == "getInvoice"


async def test_an_id_is_found_for_tools_that_have_no_resources(tmp_path):
    cancel = operation("cancel_booking", "POST", "/cancel_booking", more=["booking_id"])
    cancel.schema["required"] = ["booking_id"]
    tools = [cancel, operation("search_bookings", "POST", "/search_bookings"), *resource("account")]
    offered = await Retriever(tools, RetrievalConfig(k=2), tmp_path).select(["Cancel my booking"])
    assert [tool.name for tool in offered] == ["search_bookings", "cancel_booking"]


@pytest.mark.parametrize("k", [2, 3, 5])
async def test_a_write_comes_after_the_list_of_what_it_changes(tmp_path, k):
    offered = [
        tool.name for tool in await retriever_of(REST, tmp_path, k).select(["Delete account acc_12345"])
    ]
    assert len(offered) == k and offered.index("get_accounts") < offered.index("delete_account")


async def test_a_list_does_not_take_the_only_place(rest):
    [hit] = await rest.search("Delete account acc_12345", 1)
    assert hit.tool.name == "delete_account"


async def test_a_caller_who_may_only_read_gets_no_write(rest):
    hits = await rest.search("Delete account acc_12345", 5, Limit(None, writes=False))
    assert len(hits) == 5 and not any(hit.tool.is_write for hit in hits)


@pytest.mark.parametrize("k", [3, 5, 10])
async def test_giteas_writes_are_offered_with_their_lists(data_dir, tmp_path, k):
    source = SourceConfig(name="gitea", openapi=str(data_dir / "openapi/gitea/swagger.v1.json"))
    catalog = await Catalog.load([source], tmp_path)
    await catalog.aclose()
    # Every size shares one index, since it takes seconds to build.
    retriever = Retriever(
        list(catalog.tools.values()), RetrievalConfig(k=k), tmp_path.parent / "gitea", catalog.resources
    )
    await retriever.build()

    offered = await retriever.select(["Close all open issues in acme/docs"])

    for use in filter(None, map(catalog.resources.use_of, offered)):
        if use.role in ("update", "delete", "action") and use.resource.listing:
            assert use.resource.listing in offered
    if k == 10:
        assert {"issueListIssues", "issueEditIssue"} <= {tool.name for tool in offered}


async def test_an_id_points_to_the_resource_that_it_abbreviates(tmp_path):
    tools = [tool for noun in ("parcel", "driver", "depot", "delivery-route") for tool in resource(noun)]
    retriever = retriever_of(tools, tmp_path)
    for task, name in {"Show me par_81": "get_parcel", "Get rid of DR 7": "delete_delivery-route"}.items():
        assert (await retriever.search(task, 1))[0].tool.name == name


async def test_being_the_main_operation_of_one_api_does_not_count_against_another_api(tmp_path):
    async def belief_in_tides(options):
        tools = [
            operation("tides", "GET", "/tides", "sea", "Get the tides"),
            operation("forecast", "GET", "/forecast", "sky", "Get the forecast"),
            operation("stations", "GET", "/stations", "sky", "List the stations"),
        ]
        # One letter is no word, so these change the tool's breadth and nothing in its keywords.
        tools[1].schema["properties"] |= dict.fromkeys(options, True)
        config = RetrievalConfig(encoder=str(tmp_path / "missing"))
        hits = await Retriever(tools, config, tmp_path).search("the forecast of the tides", 3)
        return next(hit.score for hit in hits if hit.tool.name == "tides")

    assert await belief_in_tides("bcdefgh") == pytest.approx(await belief_in_tides(""))
