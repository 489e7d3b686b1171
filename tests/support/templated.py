"""A scripted model behind a real chat template: it refuses what that refuses, and counts what that shows."""

import json
import re
from importlib.util import find_spec
from pathlib import Path

from aiohttp import web
from jinja2 import TemplateError
from transformers.utils.chat_template_utils import render_jinja_template

from tests.support.scripted import say

# Importing TRL would load torch.
TEMPLATES = Path(find_spec("trl").origin).with_name("chat_templates")


def template(name):
    return (TEMPLATES / f"{name}.jinja").read_text()


def count_words(text):
    return len(re.findall(r"\w+|[^\w\s]+", text))


class Templated:
    """For `ScriptedModel.otherwise`. Probes, known by their short limits, take nothing from `script`."""

    def __init__(self, text, *script, status=400, rule=None, context=None, count=count_words):
        self.text, self.script, self.status = text, list(script), status
        self.rule, self.context, self.count = rule, context, count
        self.shown, self.probes, self.refusals = [], 0, 0

    def __call__(self, body):
        messages = [as_vllm_passes_it(message) for message in body["messages"]]
        try:
            if self.rule:
                self.rule(messages)
            prompt = self.render(messages, body)
        except TemplateError as error:
            self.refusals += 1
            return web.json_response({"error": {"message": str(error)}}, status=self.status)
        # As Ollama does: the oldest turns go first, and then the text is cut.
        while self.context and self.count(prompt) > self.context and len(messages) > 2:
            del messages[messages[0]["role"] == "system"]
            prompt = self.render(messages, body)
        usage = {"prompt_tokens": min(self.count(prompt), self.context or 2**31)}
        if body["max_tokens"] <= 32:
            self.probes += 1
            return say("Hm") | usage
        self.shown.append(prompt)
        return (self.script.pop(0) if self.script else say("Done.")) | usage

    def render(self, messages, body):
        options = {"add_generation_prompt": True, "bos_token": "", "eos_token": ""}
        return render_jinja_template([messages], body.get("tools"), chat_template=self.text, **options)[0][0]


def as_vllm_passes_it(message):
    message = json.loads(json.dumps(message))
    for call in message.get("tool_calls", ()):
        call["function"]["arguments"] = json.loads(call["function"]["arguments"])
    return message
