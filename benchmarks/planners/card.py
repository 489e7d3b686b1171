"""Tool calling as SmolLM2's model card describes it. The prompt is read from the card itself."""

import json
import re
from pathlib import Path

from huggingface_hub import hf_hub_download

from treecall.models.dialects.call_markup import calls_in, json_values
from treecall.models.dialects.dialect import Turn
from treecall.models.engines.engine import Message, Prompt

MODEL = "HuggingFaceTB/SmolLM2-1.7B-Instruct"


class Card:
    def __init__(self, schema_of=lambda tool: tool.schema, addition=""):
        card = Path(hf_hub_download(MODEL, "README.md")).read_text()
        self._template = re.search(r'system_prompt = Template\("""(.*?)"""\)', card, re.DOTALL)[1] + addition
        self._schema_of = schema_of

    def next_turn(self, transcript, hints=()):
        tools = [
            {
                "type": "function",
                "function": {"name": t.name, "description": t.description, "parameters": self._schema_of(t)},
            }
            for t in transcript.tools
        ]
        messages = transcript.opening(self._template.replace("{{ tools }}", json.dumps(tools)))
        for step in transcript.steps:
            calls = [{"name": call.name, "arguments": call.arguments} for call in step.turn.calls]
            replies = "\n".join(f"<tool_response>{text}</tool_response>" for text in step.observations)
            messages += [
                Message("assistant", f"<tool_call>{json.dumps(calls)}</tool_call>"),
                Message("user", replies),
            ]
        return Prompt(tuple(messages))

    def parse(self, completion, transcript):
        """More lenient than the card's own parser, which needs both tags."""
        calls = tuple(call for value in json_values(completion.text) for call in calls_in(value))
        if "<tool_call>" not in completion.text:
            calls = tuple(call for call in calls if any(tool.name == call.name for tool in transcript.tools))
        return Turn("call", calls=calls) if calls else Turn("answer", text=completion.text)
