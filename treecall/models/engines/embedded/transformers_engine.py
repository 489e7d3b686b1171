"""Runs any architecture that transformers knows, through its `generate`. Every prompt is read afresh."""

import asyncio
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any, Self

import llguidance.hf
import torch
from llguidance import LLMatcher

from treecall.config import ModelConfig
from treecall.errors import ModelError
from treecall.models.engines.embedded.chat import ChatEncoder
from treecall.models.engines.embedded.files import model_folder
from treecall.models.engines.embedded.grammar import grammar_of, grammar_of_gbnf, unusable
from treecall.models.engines.embedded.limits import context_size, room_for_output
from treecall.models.engines.embedded.sampling import Sampling
from treecall.models.engines.engine import Completion, Prompt, TokenCounter, Tokens
from treecall.models.engines.remote.chat_wire import TOP_TOKENS
from treecall.models.transformers_lock import TRANSFORMERS


class Transformers:
    """Serves one prompt at a time, on a thread of its own, since a single one keeps every core busy."""

    counter: TokenCounter | None = None

    def __init__(self, model: Any, tokenizer: Any, context: int) -> None:
        self._model = model
        self._tokenizer = tokenizer
        self._context = context
        self._chat = ChatEncoder(tokenizer)
        ends = model.generation_config.eos_token_id
        self._ends = sorted({tokenizer.eos_token_id, *(ends if isinstance(ends, list) else [ends])} - {None})
        size = max(model.config.get_text_config().vocab_size, len(tokenizer))
        self._vocabulary = llguidance.hf.from_tokenizer(tokenizer, n_vocab=size, eos_token=self._ends)
        self._worker = ThreadPoolExecutor(1, thread_name_prefix="embedded-model")
        self._jobs: set[threading.Event] = set()

    @classmethod
    def load(cls, name: str, config: ModelConfig) -> Self:
        folder = model_folder(name)
        with TRANSFORMERS:
            from transformers import AutoTokenizer

            from treecall.models.engines.embedded.weights import load_model

            tokenizer = AutoTokenizer.from_pretrained(folder, trust_remote_code=False)
            if not tokenizer.chat_template:
                raise ModelError(f"the model in {folder} has no chat template; use its instruct version")
            model = load_model(folder, Path(config.adapter) if config.adapter else None)
        trained = getattr(model.config.get_text_config(), "max_position_embeddings", None)
        return cls(model, tokenizer, context_size(config, name, trained))

    async def start(self) -> None:
        """Does nothing, since `load` has loaded the model already."""

    async def complete(self, prompt: Prompt, sampling: Sampling, max_tokens: int) -> Completion:
        loop, cancelled = asyncio.get_running_loop(), threading.Event()

        def goes_on(text: str) -> bool:
            if prompt.on_text and not cancelled.is_set():
                loop.call_soon_threadsafe(prompt.on_text, text.rstrip("\ufffd"))  # Part of a character.
            return not cancelled.is_set()

        self._jobs.add(cancelled)
        try:
            return await loop.run_in_executor(
                self._worker, self._generate, prompt, sampling, max_tokens, goes_on
            )
        finally:
            cancelled.set()
            self._jobs.remove(cancelled)

    async def aclose(self) -> None:
        for cancelled in self._jobs:
            cancelled.set()
        await asyncio.to_thread(self._worker.shutdown, cancel_futures=True)

    def _generate(
        self, prompt: Prompt, sampling: Sampling, max_tokens: int, goes_on: Callable[[str], bool]
    ) -> Completion:
        tokens = self._chat.encode(prompt)
        limit = min(max_tokens, room_for_output(len(tokens), self._context))
        matcher = self._matcher(prompt)
        text, count, has_ended = "", 0, False
        chances: list[torch.Tensor] = []
        first_tokens: list[tuple[str, float]] = []
        odds: list[tuple[str, float]] = []

        def weigh(_: torch.Tensor, scores: torch.Tensor) -> torch.Tensor:
            chances.append(scores[0].log_softmax(-1))
            if not first_tokens:
                likeliest = chances[-1].topk(TOP_TOKENS).indices.tolist()
                first_tokens.extend(self._with_odds(token, chances[-1]) for token in likeliest)
            return scores

        def restrict(_: torch.Tensor, scores: torch.Tensor) -> torch.Tensor:
            if matcher is None:
                return scores
            allowed = torch.frombuffer(bytearray(matcher.compute_logit_bias()), dtype=torch.uint8)
            if matcher.is_error():
                raise unusable(matcher.get_error(), "grammar" if prompt.grammar else "JSON Schema")
            return scores.masked_fill(allowed[: scores.shape[1]].to(scores.device) == 0, -torch.inf)

        def is_done(sequences: torch.Tensor, *_: object, **__: object) -> torch.Tensor:
            nonlocal text, count, has_ended
            output = sequences[0, len(tokens) :].tolist()
            if not (has_ended := output[-1] in self._ends):
                text, count = self._tokenizer.decode(output, clean_up_tokenization_spaces=False), len(output)
                if chances:
                    odds.append(self._with_odds(output[-1], chances.pop()))
                has_ended = matcher is not None and matcher.consume_token(output[-1]) and matcher.is_stopped()
                if stops := [text.index(stop) for stop in sampling.stop if stop in text]:
                    text, has_ended = text[: min(stops)], True
            return torch.tensor([not goes_on(text) or has_ended], device=sequences.device)

        if sampling.seed is not None:
            torch.manual_seed(sampling.seed)
        chance = {
            "temperature": sampling.temperature,
            "top_p": sampling.top_p,
            "top_k": max(sampling.top_k, 0),
        }
        inputs = torch.tensor([tokens], device=self._model.device)
        self._model.generate(
            inputs,
            attention_mask=torch.ones_like(inputs),
            max_new_tokens=limit,
            use_cache=True,
            repetition_penalty=1.0,
            do_sample=not sampling.is_greedy,
            **({} if sampling.is_greedy else chance),
            eos_token_id=self._ends,
            pad_token_id=self._ends[0],
            logits_processor=[weigh, restrict] if prompt.wants_odds else [restrict],
            stopping_criteria=[is_done],
        )
        counts = Tokens(len(tokens), 0, count)
        return Completion(
            text, counts, cut_off=not has_ended, first_tokens=tuple(first_tokens), odds=tuple(odds)
        )

    def _matcher(self, prompt: Prompt) -> LLMatcher | None:
        if prompt.schema is not None:
            return LLMatcher(self._vocabulary, grammar_of(prompt.schema), log_level=0)
        if prompt.grammar:
            return LLMatcher(self._vocabulary, grammar_of_gbnf(prompt.grammar), log_level=0)
        return None

    def _with_odds(self, token: int, chances: torch.Tensor) -> tuple[str, float]:
        return self._vocabulary.decode_str([token]), float(chances[token])
