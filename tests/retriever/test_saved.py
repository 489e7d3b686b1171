from dataclasses import replace

from treecall.retriever.ranking import Ranker
from treecall.retriever.saved import ranker_for
from treecall.tools import Tool

BY_ID = {"type": "object", "properties": {"movie_id": {"type": "integer"}}, "required": ["movie_id"]}
TOOLS = [
    Tool(name="search_movies", source="a", method="GET", path="/search/movies"),
    Tool(name="get_cast", source="a", method="GET", path="/movies/{movie_id}/cast", schema=BY_ID),
    *(Tool(name=f"filler_{n}", source="a", method="GET", path=f"/filler/{n}") for n in range(1000)),
]


def test_a_saved_ranker_ranks_alike_without_being_worked_out_again(tmp_path, monkeypatch):
    expected = ranker_for(TOOLS, tmp_path).rank(["the cast"], 3, None)
    monkeypatch.setattr(Ranker, "__init__", None)

    assert ranker_for(TOOLS, tmp_path).rank(["the cast"], 3, None) == expected
    assert expected[1].needed_by == ("get_cast",)


def test_a_changed_tool_or_a_damaged_file_is_noticed(tmp_path):
    ranker_for(TOOLS, tmp_path)
    changed = [*TOOLS[:-1], replace(TOOLS[-1], description="Feed the zebras.")]
    assert ranker_for(changed, tmp_path).rank(["zebras"], 1, None)[0].tool is changed[-1]

    (tmp_path / "ranker" / "latest").write_bytes(b"damaged")
    assert ranker_for(changed, tmp_path).rank(["zebras"], 1, None)[0].tool is changed[-1]
