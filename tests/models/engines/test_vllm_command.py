import json
import sys

import pytest

from treecall.errors import ConfigError
from treecall.models.engines.remote.vllm_command import vllm_command


@pytest.fixture(autouse=True)
def installed(tmp_path, monkeypatch):
    """A `vllm` beside Python and another on PATH."""
    programs = [tmp_path / "beside" / "vllm", tmp_path / "path" / "vllm"]
    for program in programs:
        program.parent.mkdir()
        program.touch(0o755)
    monkeypatch.setattr(sys, "executable", str(tmp_path / "beside" / "python"))
    monkeypatch.setenv("PATH", str(tmp_path / "path"))
    return programs


def command(name="org/unknown", *extra, adapter=None):
    return vllm_command(name, adapter=adapter, host="127.0.0.1", port=8000, extra=extra)


def value(words, flag):
    return words[words.index(flag) + 1] if flag in words else None


def test_vllm_is_looked_for_beside_python_and_then_on_path(installed):
    for program in installed:
        assert command()[0] == str(program)
        program.unlink()
    with pytest.raises(ConfigError, match="vLLM is not installed"):
        command()


def test_an_unknown_family_gets_no_parsers():
    expected = "serve org/unknown --host 127.0.0.1 --port 8000 --enable-prompt-tokens-details"
    assert " ".join(command()[1:]) == expected


@pytest.mark.parametrize(
    ("name", "tools", "reasoning"),
    [
        ("Qwen/Qwen3.5-9B", "qwen3_coder", "qwen3"),
        ("Qwen/Qwen3.6-27B", "qwen3_coder", "qwen3"),
        ("zai-org/GLM-5", "glm47", "glm45"),
        ("deepseek-ai/DeepSeek-V3.2", "deepseek_v32", "deepseek_v3"),
        ("moonshotai/Kimi-K2.5", "kimi_k2", "kimi_k2"),
        ("MiniMaxAI/MiniMax-M2", "minimax_m2", "minimax_m2"),
        ("HuggingFaceTB/SmolLM3-3B", "hermes", "qwen3"),
        ("HuggingFaceTB/SmolLM3-3B-Base", None, None),
        ("deepseek-ai/DeepSeek-V4-Flash", "deepseek_v4", "deepseek_v4"),
        ("deepseek-ai/DeepSeek-V4.1-Flash", "deepseek_v41", "deepseek_v41"),
        ("moonshotai/Kimi-K3", "kimi_k3", "kimi_k3"),
        ("MiniMaxAI/MiniMax-M3", "minimax_m3", "minimax_m3"),
        ("nvidia/NVIDIA-Nemotron-3-Nano-30B-A3B-BF16", "qwen3_coder", "nemotron_v3"),
        ("allenai/Olmo-3-7B-Instruct", "olmo3", None),
        ("/models/Qwen3-4B-Instruct-2507/", "hermes", None),
        ("NousResearch/Hermes-3-Llama-3.1-8B", "hermes", None),
        ("meta-llama/Llama-3.1-8B-Instruct", "llama3_json", None),
        ("deepseek-ai/DeepSeek-R1-0528-Qwen3-8B", None, "deepseek_r1"),
    ],
)
def test_a_known_family_gets_its_parsers(name, tools, reasoning):
    words = command(name)
    assert (value(words, "--tool-call-parser"), value(words, "--reasoning-parser")) == (tools, reasoning)
    assert ("--enable-auto-tool-choice" in words) == bool(tools)


def test_the_users_flags_win_however_they_are_spelt():
    words = command("Qwen/Qwen3.5-9B", "--tool_call_parser=hermes", "--no-enable-prompt-tokens-details")
    assert not {"qwen3_coder", "--enable-prompt-tokens-details"} & set(words)
    assert "--tool_call_parser=hermes" in words


def test_an_adapters_highest_rank_is_rounded_up_to_one_that_vllm_takes(tmp_path):
    (tmp_path / "adapter_config.json").write_text('{"r": 8, "rank_pattern": {"q_proj": 24}}')
    words = command(adapter=tmp_path)
    assert value(words, "--max-lora-rank") == "32"
    assert json.loads(value(words, "--lora-modules")) == {"name": tmp_path.name, "path": str(tmp_path)}


def test_a_table_adapter_is_served_under_the_name_that_treecall_looks_for(tmp_path):
    (tmp_path / "adapter_config.json").write_text('{"r": 8}')
    words = vllm_command("m", adapter=tmp_path, table_adapter=tmp_path, host="127.0.0.1", port=1, extra=())
    modules = words[words.index("--lora-modules") + 1 :][:2]
    assert [json.loads(one)["name"] for one in modules] == ["treecall-tables", tmp_path.name]
    assert (value(words, "--max-loras"), value(words, "--max-lora-rank")) == ("2", "16")


@pytest.mark.parametrize("settings", [None, "{", "[]", '{"r": null}', '{"r": 1024}'])
def test_a_bad_adapter_is_one_line(tmp_path, settings):
    if settings:
        (tmp_path / "adapter_config.json").write_text(settings)
    with pytest.raises(ConfigError, match=r"^.*adapter_config\.json.*$"):
        command(adapter=tmp_path)
