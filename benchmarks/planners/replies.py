"""A model whose replies are kept on disk, so that planners share their common steps and a scoring resumes."""

import json
import sqlite3
from dataclasses import asdict

from transformers import AutoTokenizer

from treecall.config import EMBEDDED_MODEL
from treecall.errors import ContextOverflow
from treecall.evaluation.lines import digest
from treecall.models.dialects.dialect import Transcript
from treecall.models.engines.embedded import EmbeddedEngine
from treecall.models.engines.embedded.chat import ChatEncoder, shared_length
from treecall.models.engines.engine import Completion, Message, Tokens

_ASKED = ("messages", "tools", "may_call", "schema", "max_tokens", "sampling")
BLANK = Transcript((Message("user", ""),), ())


class Remembering:
    """Counts cached tokens as if each run had a prefix cache of its own, whatever really ran before it."""

    def __init__(self, config, path):
        self._config = config
        self._name = config.name or EMBEDDED_MODEL
        self._engine = EmbeddedEngine(config)
        self._tokenizer = AutoTokenizer.from_pretrained(self._name)
        self._chat = ChatEncoder(self._tokenizer)
        self.name, self.capabilities = self._name, self._engine.capabilities
        self._read = []
        path.parent.mkdir(parents=True, exist_ok=True)
        self._replies = sqlite3.connect(path, timeout=60, isolation_level=None)
        self._replies.execute("CREATE TABLE IF NOT EXISTS replies (key TEXT PRIMARY KEY, reply TEXT)")

    def begin_run(self, blank):
        """`blank` is a prompt with no task and no tools: what any server that is in use has cached."""
        self._read = [self._chat.encode(blank)]

    async def start(self):
        """The weights load at the first reply that is not on disk."""

    async def token_counter(self):
        return await self._engine.token_counter()

    async def complete(self, prompt):
        reply = await self._reply(prompt)
        if "overflow" in reply:
            raise ContextOverflow(reply["overflow"])
        tokens = self._chat.encode(prompt)
        cached = max((shared_length(tokens[:-1], earlier) for earlier in self._read), default=0)
        self._read.append(tokens + self._tokenizer.encode(reply["text"], add_special_tokens=False))
        counts = Tokens(len(tokens), cached, reply["tokens"])
        return Completion(reply["text"], counts, cut_off=reply["cut_off"])

    async def aclose(self):
        self._replies.close()
        await self._engine.aclose()

    async def _reply(self, prompt):
        # The order of a schema's properties is part of the grammar, so the prompt's keys are not sorted.
        asked = json.dumps({name: value for name, value in asdict(prompt).items() if name in _ASKED})
        key = digest(self._name, self._config.sampling, self._config.max_tokens, asked)
        if row := self._replies.execute("SELECT reply FROM replies WHERE key = ?", [key]).fetchone():
            return json.loads(row[0])
        try:
            fresh = await self._engine.complete(prompt)
            reply = {"text": fresh.text, "tokens": fresh.tokens.completion, "cut_off": fresh.cut_off}
        except ContextOverflow as error:
            reply = {"overflow": str(error)}
        self._replies.execute("INSERT OR IGNORE INTO replies VALUES (?, ?)", [key, json.dumps(reply)])
        return reply
