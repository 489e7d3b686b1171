from tests.retriever.test_retriever import TOOLS
from tests.support.scripted import say
from treecall.config import parse_config
from treecall.learning.retriever.generated import generated_pairs


async def test_the_model_writes_each_tools_queries_once(rig):
    def write(request):
        path, seed = request["messages"][-1]["content"].split(":")[0], request["seed"]
        text = f"Here they are:\n1. a{seed} {path}\n\n- b {path}\nc{seed} {path}\nhalf a lin"
        return say(text) | {"finish_reason": "length"}

    rig.model.otherwise = write
    config = parse_config(rig.settings())
    pairs = await generated_pairs(config, TOOLS[:2], 4)
    assert [pair.query for pair in pairs if pair.tools == {"forecast"}] == [
        f"{start} GET /forecast" for start in ("a0", "b", "c0", "a1")
    ]
    assert await generated_pairs(config, TOOLS[:2], 4) == pairs
    assert (len(pairs), len(rig.model.requests)) == (8, 4)
