from functools import partial

import pytest
import torch

from tests.support.tiny import build_model
from treecall.config import ModelConfig
from treecall.models.engines.embedded import EmbeddedEngine
from treecall.models.engines.embedded.llamacpp import cache


@pytest.fixture(scope="module", autouse=True)
def one_thread():
    """Tensors this small gain nothing from threads, and on a busy machine they lose a lot."""
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    yield
    torch.set_num_threads(threads)


@pytest.fixture(autouse=True)
def made(tmp_path_factory, monkeypatch):
    """Where converted models and saved prefixes go."""
    root = tmp_path_factory.mktemp("assets")
    monkeypatch.setattr(cache, "cached_assets_path", partial(cache.cached_assets_path, assets_dir=root))
    return root / "treecall/llamacpp"


@pytest.fixture(scope="session")
def folder(tmp_path_factory):
    return build_model(tmp_path_factory.mktemp("model"))


@pytest.fixture
async def open_engine(folder):
    engines = []

    def open_one(name=folder, **options):
        settings = {"name": name and str(name), "max_tokens": 8, "threads": 1, "quantization": "f16"}
        engines.append(EmbeddedEngine(ModelConfig(**settings | options)))
        return engines[-1]

    yield open_one
    for engine in engines:
        await engine.aclose()
