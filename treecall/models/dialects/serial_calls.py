"""Adapts the `native` dialect to a chat template that shows only a turn's first call, as gpt-oss's does."""

from collections.abc import Sequence
from dataclasses import replace

from treecall.models.dialects.dialect import Transcript
from treecall.models.dialects.native import Native
from treecall.models.engines.engine import Prompt
from treecall.models.engines.histories import one_call_a_turn


class SerialNative(Native):
    def next_turn(self, transcript: Transcript, hints: Sequence[str]) -> Prompt:
        prompt = super().next_turn(transcript, hints)
        return replace(prompt, messages=one_call_a_turn(prompt.messages))
