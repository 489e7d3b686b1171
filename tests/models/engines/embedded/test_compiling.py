import shutil
import sys
from pathlib import Path

import pytest

from treecall.errors import ModelError
from treecall.models.engines.embedded.llamacpp import compiling, settings

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="The engine is compiled only on Linux.")


def test_a_missing_compiler_is_named_with_the_command_that_installs_it(monkeypatch):
    monkeypatch.setattr(shutil, "which", lambda program: program != "c++")

    with pytest.raises(ModelError, match=r"needs c\+\+; .*apt install"):
        compiling.compile_backend()


def test_a_failed_build_leaves_nothing_behind(monkeypatch, made):
    monkeypatch.setattr(shutil, "which", bool)
    monkeypatch.setenv("PIP_NO_INDEX", "1")

    with pytest.raises(ModelError, match=r"the engine stays as it was|pip is needed"):
        compiling.compile_backend()
    assert not list(made.glob("backends/*"))


def test_a_backend_is_used_only_on_the_processor_that_it_was_compiled_for(monkeypatch):
    monkeypatch.setattr(compiling, "instruction_sets", lambda: frozenset({"avx2", "avx512f"}))
    assert compiling.would_gain()
    compiling._folder().mkdir()
    (compiling._folder() / "libggml-cpu.so").touch()
    assert compiling.compiled_backend() and not compiling.would_gain()

    monkeypatch.setattr(compiling, "instruction_sets", lambda: frozenset({"avx2"}))
    assert compiling.compiled_backend() is None and not compiling.would_gain()


@pytest.mark.parametrize(
    ("file", "has", "is_compiled", "stays"),
    [
        ("SmolLM3-Q4_K_M.gguf", {"avx2"}, False, True),
        ("SmolLM3-Q4_0.gguf", {"avx2"}, False, False),
        ("SmolLM3-Q4_K_M.gguf", {"asimddp"}, True, False),
        ("SmolLM3-Q4_K_M.gguf", {"avx2", "amx_int8"}, True, False),
    ],
)
def test_weights_are_rearranged_only_where_that_is_faster(monkeypatch, file, has, is_compiled, stays):
    monkeypatch.setattr(settings, "instruction_sets", lambda: has)

    assert settings._is_faster_as_stored(Path(file), is_compiled=is_compiled) == stays
