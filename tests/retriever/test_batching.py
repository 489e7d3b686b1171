import threading
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from treecall.retriever.backends.batching import Batcher
from treecall.retriever.backends.recent import RecentVectors


def behind_a_slow_one(*requests):
    """Each request's future, and the batches that were encoded."""
    batches, started, may_end = [], threading.Event(), threading.Event()

    def encode(texts):
        batches.append(sorted(texts))
        started.set()
        may_end.wait(30)
        return np.array([[float(text)] for text in texts])

    batcher = Batcher(encode)
    with ThreadPoolExecutor(len(requests) + 1) as pool:
        pool.submit(batcher, ["0"])
        started.wait(30)
        futures = [pool.submit(batcher, texts) for texts in requests]
        while len(batcher._waiting) < len(requests):
            time.sleep(0.001)
        may_end.set()
    return futures, batches


def test_those_who_come_meanwhile_share_a_batch_and_get_their_own_rows():
    futures, batches = behind_a_slow_one(["1", "2"], [], ["3"])

    assert [future.result().ravel().tolist() for future in futures] == [[1, 2], [], [3]]
    assert batches == [["0"], ["1", "2", "3"]]


def test_a_bad_text_fails_only_its_own_request():
    (good, bad), _ = behind_a_slow_one(["1"], ["no number"])

    assert good.result().tolist() == [[1]]
    with pytest.raises(ValueError, match="no number"):
        bad.result()


def test_a_recent_text_is_not_encoded_again_and_a_caller_cannot_spoil_it():
    batches = []

    def encode(texts):
        batches.append(list(texts))
        return np.array([[float(text)] for text in texts])

    recent = RecentVectors(encode)
    recent(["1", "2", "1"])[:] = 0

    assert recent(["3", "2", "1"]).ravel().tolist() == [3, 2, 1]
    assert batches == [["1", "2"], ["3"]]
