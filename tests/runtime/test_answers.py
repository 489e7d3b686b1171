import pytest

from tests.support.scripted import call, say
from treecall.errors import RequestError

SCHEMA = {"type": "object", "properties": {"price": {"type": "integer"}}, "required": ["price"]}


@pytest.mark.parametrize(
    ("replies", "status", "answer"),
    [
        (['{"price": 30}'], "completed", '{"price": 30}'),
        (["It is 30.", '{"price": 30}'], "completed", '{"price": 30}'),
        (["It is 30.", '{"price": "30"}', '{"price": 30}'], "completed", '{"price": 30}'),
        (["It is 30.", "30", "thirty"], "incomplete", "It is 30."),
    ],
)
async def test_an_answer_follows_its_schema_or_the_run_is_incomplete(rig, replies, status, answer):
    async with rig.runtime() as runtime:
        script = [call("get_item", id=3), *map(say, replies)]
        run = await runtime.wait(await rig.start(runtime, *script, answer_schema=SCHEMA))

    assert (run.status, run.answer, run.usage.model_calls) == (status, answer, len(script))
    assert all(r["response_format"]["json_schema"]["schema"] == SCHEMA for r in rig.model.requests[2:])


async def test_a_schema_that_cannot_be_used_is_refused_before_the_run(rig):
    async with rig.runtime() as runtime:
        for schema in ({"type": "thing"}, {"$ref": f"{rig.shop_url}/items/1"}):
            with pytest.raises(RequestError, match="answer_schema cannot be used"):
                await rig.start(runtime, answer_schema=schema)
    assert rig.shop.received == []
