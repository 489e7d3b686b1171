import threading
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import numpy as np

from treecall.config import RetrievalConfig
from treecall.errors import ConfigError
from treecall.retriever.meanings import Meanings


def meanings_by(encode, monkeypatch):
    encoder = SimpleNamespace(encode_queries=encode, reads=lambda _: True)
    monkeypatch.setattr("treecall.retriever.meanings.load_encoder", lambda _: encoder)
    return Meanings(RetrievalConfig())


def test_one_replys_names_do_not_wait_for_anothers(monkeypatch):
    began, other_is_done = threading.Event(), threading.Event()

    def encode(texts):
        if "slow" in texts:
            began.set()
            assert other_is_done.wait(30)
        return np.ones((len(texts), 1))

    meanings = meanings_by(encode, monkeypatch)
    with ThreadPoolExecutor(1) as thread:
        slow = thread.submit(meanings, ["question"], ["slow"])
        began.wait(30)
        assert meanings(["question"], ["quick"]) == [1]
        other_is_done.set()
        assert slow.result() == [1]


def test_an_encoder_that_failed_is_not_asked_again_at_once(monkeypatch):
    asked = []

    def encode(texts):
        asked.append(texts)
        raise ConfigError("The encoder cannot be reached.")

    meanings = meanings_by(encode, monkeypatch)
    assert meanings(["one"], ["name"]) == meanings(["two"], ["name"]) == []
    assert len(asked) == 1
