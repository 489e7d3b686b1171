from contextlib import aclosing
from dataclasses import replace

import pytest

from treecall.config import ModelConfig, load_config, parse_config
from treecall.errors import ConfigError
from treecall.models.dialects.dialect import Transcript
from treecall.models.dialects.prompt_templates import MAX_BYTES, PromptTemplate
from treecall.models.engines.engine import Message
from treecall.models.model import Model
from treecall.opening import open_runtime
from treecall.tools import Tool


@pytest.mark.parametrize("dialect", ["native", "json", "toolllama", "toolace"])
async def test_a_template_replaces_the_system_prompt(rig, tmp_path, dialect):
    (path := tmp_path / "mine.jinja").write_text("Mine: {{ functions[0].name }}\n")
    settings = rig.settings(dialect)
    settings["model"]["prompt_template"] = str(path)
    async with open_runtime(parse_config(settings)) as runtime:
        await runtime.wait(
            await rig.start(runtime, tools=["get_item"], task="{{ 6 * 7 }}", budget={"depth": 1})
        )

    system, *_, user = rig.model.requests[0]["messages"]
    assert system["content"] == "Mine: get_item"
    assert "{{ 6 * 7 }}" in user["content"]


def test_a_template_is_looked_for_beside_the_config(tmp_path):
    (path := tmp_path / "treecall.yaml").write_text("model: {dialect: toolace, prompt_template: mine.jinja}")
    assert load_config(path).model.prompt_template == str(tmp_path / "mine.jinja")


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_template_is_read_as_windows_saves_it(tmp_path, encoding):
    (path := tmp_path / "mine.jinja").write_bytes("Café:\r\n{{ functions }}".encode(encoding))
    assert PromptTemplate(path).render([]) == "Café:\n[]"


def test_a_tools_text_is_data():
    text = "{{ 6 * 7 }} <b>é's</b> {% if"
    assert text in PromptTemplate.shipped("toolace").render([{"name": "a", "description": text}])


@pytest.mark.parametrize(
    ("source", "problem"),
    [
        (None, "cannot read"),
        (b"a\n{{ functions", "line 2"),
        (b"{{ tools }}", "'tools' is undefined"),
        (b"Call these: {functions}", "never shows the tools"),
        (b"{{ functions.__class__ }}", "unsafe"),
        (b"{{ functions.pop() }}", "unsafe"),
        (b"{% include 'other.jinja' %}", "failed"),
        pytest.param(b"a" * (MAX_BYTES + 1), "over the limit", id="huge"),
        pytest.param(b"{{" + b"(" * 5000, "too deeply", id="deep"),
    ],
)
def test_a_bad_template_stops_the_start_with_one_line(tmp_path, source, problem):
    path = tmp_path / "mine.jinja"
    if source:
        path.write_bytes(source)
    with pytest.raises(ConfigError, match=rf"\Amodel\.prompt_template: .*{problem}.*\Z"):
        Model(ModelConfig(dialect="toolace", prompt_template=str(path)))


@pytest.mark.parametrize("text", ["Answer in Welsh.", ""])
@pytest.mark.parametrize("dialect", ["native", "json", "auto"])
async def test_plain_text_replaces_the_instructions_and_nothing_else(rig, tmp_path, dialect, text):
    (path := tmp_path / "mine.jinja").write_text(text)
    tool = Tool(name="get_item", source="shop", method="GET", path="/items", description="Get it", schema={})
    transcript = Transcript((Message("user", "Price?"),), (tool,))

    async def prompt(**settings):
        async with aclosing(Model(ModelConfig(**rig.settings(dialect)["model"], **settings))) as model:
            return (await model.start()).next_turn(transcript, [])

    usual, mine = await prompt(), await prompt(prompt_template=str(path))
    system = [Message("system", text)] if text else []
    assert mine == replace(usual, messages=(*system, *usual.messages[1:]), fixed_messages=0)


def test_a_template_that_need_not_show_the_tools_is_still_tried(tmp_path):
    (path := tmp_path / "mine.jinja").write_text("{{ tools }}")
    with pytest.raises(ConfigError, match="'tools' is undefined"):
        Model(ModelConfig(prompt_template=str(path)))
