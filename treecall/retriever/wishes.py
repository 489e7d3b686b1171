"""Judges what a user's last message wants of the APIs: a look-up, a change, or nothing in particular.

It only picks out the runs that are worth a question to the model. `benchmarks/status.py` measures it.
"""

import asyncio
import logging
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TypeVar

from treecall.config import RetrievalConfig
from treecall.errors import ConfigError
from treecall.retriever.actions import ActionReader
from treecall.retriever.encoder import Embedder, load_encoder
from treecall.retriever.errands import Errand, Place, words_for_the_speaker
from treecall.retriever.intents import Intent, read_intents, texts_to_encode
from treecall.retriever.saved import SavedIndexes
from treecall.retriever.served_encoder import ServedEncoder

logger = logging.getLogger(__name__)

# These were chosen on the development parts of benchmarks/retrieval/requests and benchmarks/writes.
_VAGUE_FROM, _A_CHANGE_FROM, _A_GO_AHEAD_FROM = 0.45, 0.55, 0.35
_PATIENCE_SECONDS = 20
_REST_SECONDS = 60

T = TypeVar("T")
_Loaded = tuple[Embedder, ActionReader]


@dataclass(frozen=True, slots=True)
class Wish:
    """A wish is what a message seems to want. With nothing set, it is small talk, or too vague to tell."""

    needs_apis: bool = False
    orders_change: bool = False
    wants_list: bool = False
    """The message asks about many records, such as for a count, so a part of a list is no answer."""
    is_judged: bool = True
    """This is false if no encoder could read the message."""


_UNJUDGED = Wish(needs_apis=True, orders_change=True, wants_list=True, is_judged=False)


class Wishes:
    """Judges messages. It loads its encoders when they are first needed, and needs no index of the tools."""

    def __init__(
        self, config: RetrievalConfig, saved: SavedIndexes, patience: float = _PATIENCE_SECONDS
    ) -> None:
        """Sets up the judge. `patience` is how many seconds a run waits for an encoder to load."""
        self._patience = patience
        self._config = config
        self._saved = saved
        self._loading: dict[str, asyncio.Task[_Loaded]] = {}
        self._rests_until: dict[str, float] = {}

    async def of(self, messages: Sequence[str]) -> Wish:
        """Reads the user's messages, oldest first. Without an encoder, any wish may be in them."""
        last, before = read_intents(messages[-1:]), read_intents(messages[-2:-1]) if messages[1:] else []
        wish = await self._judged(last[0].gist, lambda encoder, reader: _wish(encoder, reader, last, before))
        return wish or _UNJUDGED

    async def errand_in(self, sentence: str) -> Errand | None:
        """Says what a sentence wants of the assistant itself. Without an encoder, it wants nothing."""
        gist = Intent(sentence, 1, 0).gist
        return await self._judged(gist, lambda encoder, reader: reader.errands.errand_in(encoder, sentence))

    async def oneself_in(self, text: str) -> list[Place]:
        """Finds the words that stand for the speaker's own record. Without an encoder, any of them may."""
        if not (places := words_for_the_speaker(text)):
            return []
        gist = Intent(text, 1, 0).gist
        found = await self._judged(gist, lambda encoder, reader: reader.errands.oneself_in(encoder, text))
        return places if found is None else found

    async def _judged(self, gist: str, judge: Callable[[Embedder, ActionReader], T]) -> T | None:
        """Calls `judge` with the encoder that reads the text's language. None means that none works."""
        name, other = self._config.encoder, self._config.encoder_for_other_languages
        if (loaded := await self._loaded(name)) is None:
            return None
        if other and not loaded[0].reads(gist):
            loaded = await self._loaded(other) or loaded
        try:
            return await asyncio.to_thread(judge, *loaded)
        except ConfigError as error:
            self._rest(name, str(error))
            return None

    async def _loaded(self, name: str) -> _Loaded | None:
        if time.monotonic() < self._rests_until.get(name, 0):
            return None
        if name not in self._loading:
            self._loading[name] = asyncio.create_task(asyncio.to_thread(self._load, name))
        try:
            # Python 3.11's `wait_for` loses a cancellation that comes just as the loading ends.
            async with asyncio.timeout(self._patience):
                return await asyncio.shield(self._loading[name])
        except TimeoutError:
            self._rest(name, "It is still loading.")
        except ConfigError as error:
            self._loading.pop(name, None)
            self._rest(name, str(error))
        return None

    def _load(self, name: str) -> _Loaded:
        encoder = ServedEncoder(self._config) if self._config.encoder_url else load_encoder(name)
        return encoder, self._saved.actions(encoder)

    def _rest(self, name: str, why: str) -> None:
        """Keeps an encoder that is out of order from holding up every run."""
        self._rests_until[name] = time.monotonic() + _REST_SECONDS
        logger.warning("For now, the model judges tasks in place of the encoder %s. %s", name, why)


def _wish(encoder: Embedder, reader: ActionReader, last: list[Intent], before: list[Intent]) -> Wish:
    """Judges a message, given with each of its sentences, and the message before it."""
    intents = [*last, *before]
    scores = reader.wanted(intents, encoder.encode_queries(texts_to_encode(intents)))
    one, many, change, vague = scores.T
    asks = vague < _VAGUE_FROM
    orders = asks & (change >= _A_CHANGE_FROM)
    if not asks[: len(last)].any():
        # "Yes, go ahead" names nothing, and orders what the message before it did.
        goes_ahead = bool(change[0] >= _A_GO_AHEAD_FROM and orders[len(last) :].any())
        return Wish(needs_apis=goes_ahead, orders_change=goes_ahead)
    lists = asks & (many > one) & (many > change)
    return Wish(True, bool(orders[: len(last)].any()), bool(lists[: len(last)].any()))
