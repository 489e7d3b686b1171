import json
from dataclasses import replace
from types import SimpleNamespace
from unittest.mock import AsyncMock

from treecall.evaluation.model_cache import CachedEngine, ModelCache
from treecall.models.engines.engine import Completion, Message, Prompt

HI = Prompt((Message("user", "Hi"),))
STORED = {"prompt": "d33837e69af7cc1b05457ee6df7c24d7", "completion": {"text": "stored"}}
"""This key is the one that `HI` had before a prompt could have a grammar."""


async def test_stored_replies_keep_their_keys_and_a_grammar_makes_another(tmp_path):
    (file := tmp_path / "replies.jsonl").write_text(json.dumps(STORED) + "\n")
    new = Completion("a", odds=(("a", -0.5),))
    model = SimpleNamespace(name="m", capabilities=None, complete=AsyncMock(return_value=new))

    for _ in range(2):
        engine = CachedEngine(model, ModelCache(file), {})
        assert (await engine.complete(HI)).text == "stored"
        assert await engine.complete(replace(HI, grammar='root ::= "a"')) == new
    assert model.complete.await_count == 1
