import json

import pytest


@pytest.fixture
def write_lines(tmp_path):
    def write(name, records):
        (path := tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_text("\n".join(map(json.dumps, records)))
        return path

    return write


@pytest.fixture
def by_keywords(tmp_path):
    """Settings under which the retriever has no encoder to load."""
    return {"top": {"retrieval": {"encoder": str(tmp_path / "none"), "k": 1}}}
