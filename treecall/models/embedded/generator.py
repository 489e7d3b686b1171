"""The decoding loop. Everything here blocks, and belongs to one thread."""

import threading
from collections.abc import Iterator
from pathlib import Path
from typing import Any, Self

import llguidance.hf
import torch
from transformers import AutoTokenizer, TopKLogitsWarper, TopPLogitsWarper

from treecall.errors import ContextOverflow, ModelError
from treecall.models.embedded.chat import ChatEncoder
from treecall.models.embedded.grammar import Grammar
from treecall.models.embedded.lookahead import Lookahead
from treecall.models.embedded.prefixes import prefixes_for
from treecall.models.embedded.sampling import Sampling
from treecall.models.embedded.weights import load_model
from treecall.models.engine import Completion, Prompt, Tokens

_MAX_CONTEXT_TOKENS = 32_768
_SPARE_CACHE_BYTES = 2**30
_PREFILL_TOKENS = 256
_GREEDY_BELOW = 1e-5


class Generator:
    def __init__(self, model: Any, tokenizer: Any) -> None:
        config = model.config.get_text_config()
        self._model = model
        self._chat = ChatEncoder(tokenizer)
        self._prefixes = prefixes_for(config, _SPARE_CACHE_BYTES)
        self._context = min(
            getattr(config, "max_position_embeddings", _MAX_CONTEXT_TOKENS), _MAX_CONTEXT_TOKENS
        )
        ends = model.generation_config.eos_token_id
        self._ends = {tokenizer.eos_token_id, *(ends if isinstance(ends, list) else [ends])} - {None}
        self._vocabulary = llguidance.hf.from_tokenizer(
            tokenizer, n_vocab=max(config.vocab_size, len(tokenizer)), eos_token=sorted(self._ends)
        )
        self._tokenizer = tokenizer
        self._cancelled = threading.Event()
        # One pass over a piece of the prompt can take many seconds, so every layer looks for a cancellation.
        for module in model.modules():
            if isinstance(module, torch.nn.ModuleList):
                for layer in module:
                    layer.register_forward_pre_hook(lambda *_: self._stop_if_cancelled())

    @classmethod
    def load(cls, folder: Path, adapter: Path | None = None) -> Self:
        tokenizer = AutoTokenizer.from_pretrained(folder, trust_remote_code=False)
        if not tokenizer.chat_template:
            raise ModelError(f"the model in {folder} has no chat template; use its instruct version")
        return cls(load_model(folder, adapter), tokenizer)

    @torch.inference_mode()
    def complete(
        self, prompt: Prompt, sampling: Sampling, max_tokens: int, cancelled: threading.Event
    ) -> Completion:
        self._cancelled = cancelled
        tokens = self._chat.encode(prompt)
        if len(tokens) >= self._context:
            raise ContextOverflow(
                f"the prompt has {len(tokens):,} tokens and the model's context holds {self._context:,}; "
                "shorten it or use a model with a longer context"
            )
        limit = min(max_tokens, self._context - len(tokens))
        grammar = None if prompt.schema is None else Grammar(self._vocabulary, prompt.schema)
        # The last token is always read again, since its logits are not kept.
        self._prefixes.seek(tokens[:-1])
        cached = len(self._prefixes.tokens)

        output: list[int] = []
        text, cut_off = "", False
        for step in self._steps(tokens[cached:], grammar, sampling):
            cut_off = len(output) + len(step) > limit
            output += step[: limit - len(output)]
            text = self._tokenizer.decode(output, clean_up_tokenization_spaces=False)
            if stops := [text.index(stop) for stop in sampling.stop if stop in text]:
                text, cut_off = text[: min(stops)], False
                break
            if prompt.on_text:
                prompt.on_text(text.rstrip("\ufffd"))  # A character may take several tokens.
            if len(output) == limit:
                cut_off = cut_off or grammar is None or not grammar.finished
                break
        return Completion(text, Tokens(len(tokens), cached, len(output)), cut_off=cut_off)

    def _steps(self, unread: list[int], grammar: Grammar | None, sampling: Sampling) -> Iterator[list[int]]:
        """The output, a few tokens at a time. The model runs only when there is a choice to make."""
        random = torch.Generator()
        random.manual_seed(random.seed() if sampling.seed is None else sampling.seed)
        lookahead = Lookahead(self.read, self._prefixes, self._context)
        while not (grammar and grammar.finished):
            step = grammar.forced() if grammar else []
            if not step:
                logits = lookahead.after(unread)
                token = _choose(grammar.restrict(logits) if grammar else logits, sampling, random)
                if token in self._ends:
                    return
                step, unread = [token], []
            if grammar:
                grammar.advance(step)
            unread = unread + step
            yield step

    @torch.inference_mode()
    def read(self, tokens: list[int], last: int = 1) -> torch.Tensor:
        """Continue the cached sequence with `tokens`, and return the logits after each of the `last` ones."""
        for end in reversed(range(len(tokens), 0, -_PREFILL_TOKENS)):
            piece = tokens[max(end - _PREFILL_TOKENS, 0) : end]
            try:
                result = self._model(
                    input_ids=torch.tensor([piece], device=self._model.device),
                    cache=self._prefixes.cache,
                    use_cache=True,
                    logits_to_keep=last,
                )
            except BaseException:
                self._prefixes.recover()
                raise
            self._prefixes.tokens += piece
        logits: torch.Tensor = result.logits[0, -last:]
        return logits.float().cpu()

    def _stop_if_cancelled(self) -> None:
        if self._cancelled.is_set():
            raise ModelError("the model was stopped before it had finished")


def _choose(logits: torch.Tensor, sampling: Sampling, random: torch.Generator) -> int:
    if sampling.temperature < _GREEDY_BELOW:
        return int(logits.argmax())
    scores = logits[None] / sampling.temperature
    if sampling.top_k > 0:
        scores = TopKLogitsWarper(sampling.top_k)(None, scores)
    if sampling.top_p < 1:
        scores = TopPLogitsWarper(sampling.top_p)(None, scores)
    return int(torch.multinomial(scores.softmax(-1), 1, generator=random))
