from dataclasses import replace
from pathlib import Path

from treecall.config import RetrievalConfig, SourceConfig
from treecall.retriever import Retriever
from treecall.retriever.encoder import Encoder
from treecall.retriever.ranking import Ranker
from treecall.retriever.saved import SavedIndexes
from treecall.tools import Tool
from treecall.tools.resources.index import Resources

TINY = RetrievalConfig(encoder=str(Path(__file__).parents[1] / "release/fixtures/0.1.0/retriever/encoder"))
BY_ID = {"type": "object", "properties": {"movie_id": {"type": "integer"}}, "required": ["movie_id"]}
TOOLS = [
    Tool(name="search_movies", source="a", method="GET", path="/search/movies"),
    Tool(name="get_cast", source="a", method="GET", path="/movies/{movie_id}/cast", schema=BY_ID),
    *(Tool(name=f"filler_{n}", source="a", method="GET", path=f"/filler/{n}") for n in range(1000)),
]


def test_a_saved_ranker_ranks_alike_without_being_worked_out_again(tmp_path, monkeypatch):
    expected = SavedIndexes(TOOLS, tmp_path).ranker().rank(["the cast"], 3, None)
    monkeypatch.setattr(Ranker, "__init__", None)

    assert SavedIndexes(TOOLS, tmp_path).ranker().rank(["the cast"], 3, None) == expected
    assert expected[1].needed_by == ("get_cast",)


def test_a_changed_tool_or_a_damaged_file_is_noticed(tmp_path):
    SavedIndexes(TOOLS, tmp_path).ranker()
    changed = [*TOOLS[:-1], replace(TOOLS[-1], description="Feed the zebras.")]
    assert SavedIndexes(changed, tmp_path).ranker().rank(["zebras"], 1, None)[0].tool is changed[-1]

    (tmp_path / "ranker" / "latest").write_bytes(b"damaged")
    assert SavedIndexes(changed, tmp_path).ranker().rank(["zebras"], 1, None)[0].tool is changed[-1]


async def best(tools, folder, query):
    retriever = Retriever(tools, TINY, folder)
    await retriever.build()
    assert retriever.state == "ready"
    return await retriever.search(query, 3)


async def test_a_warm_start_reads_neither_the_tools_texts_nor_their_vectors(tmp_path, monkeypatch):
    expected = await best(TOOLS, tmp_path, "the cast")
    monkeypatch.setattr("treecall.retriever.indexing.all_views", None)
    monkeypatch.setattr("treecall.retriever.indexing.VectorStore", None)
    monkeypatch.setattr("treecall.retriever.actions.EXAMPLES", None)

    assert await best(TOOLS, tmp_path, "the cast") == expected


async def test_saved_vectors_are_not_used_for_other_tools(tmp_path, monkeypatch):
    await best(TOOLS, tmp_path, "the cast")
    texts, encode = [], Encoder.encode_tools
    monkeypatch.setattr(Encoder, "encode_tools", lambda self, new: texts.extend(new) or encode(self, new))

    await best([*TOOLS[1:], replace(TOOLS[0], description="Zebras \ud800")], tmp_path, "the cast")

    assert texts and all("Zebras" in text for text in texts)


def test_other_settings_for_resources_are_noticed(tmp_path, monkeypatch):
    SavedIndexes(TOOLS, tmp_path).ranker()
    made, make = [], Ranker.__init__
    monkeypatch.setattr(Ranker, "__init__", lambda *given: made.append(make(*given)))
    resources = Resources(TOOLS, {"a": SourceConfig(name="a", openapi="a.json")})

    for _ in range(2):
        SavedIndexes(TOOLS, tmp_path, resources).ranker()

    assert len(made) == 1


async def test_even_a_small_catalog_keeps_what_it_learned_from_the_examples(tmp_path, monkeypatch):
    expected = await best(TOOLS[:20], tmp_path, "the cast")
    monkeypatch.setattr("treecall.retriever.saved._readers", {})
    monkeypatch.setattr("treecall.retriever.actions.EXAMPLES", None)

    assert await best(TOOLS[:20], tmp_path, "the cast") == expected
