"""This module starts the embedded model's server for the peers, or prints its chat template for another.

python -m benchmarks.real.peer_server > FILE

The file is for llama.cpp's `--chat-template-file`.
"""

import threading

from treecall.config import EMBEDDED_MODEL
from treecall.models.engines.embedded.files import model_file
from treecall.models.engines.embedded.llamacpp.preparing import prepare
from treecall.models.engines.embedded.llamacpp.server import Server
from treecall.models.engines.embedded.llamacpp.settings import settings_for

_END_OF_TURN = """{{- content.lstrip("\\n") + "<|im_end|>\\n" -}}"""
_WITH_CALLS = """
{{- content.lstrip("\\n") -}}
{%- for call in message.tool_calls or [] -%}
{{- '<tool_call>\\n{"name": "' + call.function.name + '", "arguments": ' -}}
{{- call.function.arguments | tojson -}}
{{- '}\\n</tool_call>' -}}
{%- endfor -%}
{{- "<|im_end|>\\n" -}}"""


def mended_template():
    """SmolLM3's own template drops past calls, and llama.cpp then cannot parse new ones. That is mended."""
    template = model_file(EMBEDDED_MODEL, "chat_template.jinja").read_text()
    assert _END_OF_TURN in template
    return template.replace(_END_OF_TURN, _WITH_CALLS)


def start_server(model):
    settings = settings_for(prepare(EMBEDDED_MODEL, model, threading.Event()), model)
    return Server.start(settings | {"chat_template": mended_template()})


if __name__ == "__main__":
    print(mended_template(), end="")
