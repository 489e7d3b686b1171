import asyncio
import threading

import pytest

from treecall.config import RetrievalConfig
from treecall.retriever import Retriever
from treecall.retriever.encoder import Encoder, fingerprint
from treecall.retriever.text import views
from treecall.tools import Tool


def tool(name, description="", *arguments):
    schema = {"type": "object", "properties": {argument: {"type": "string"} for argument in arguments}}
    return Tool(
        name=name, source="api", method="GET", path=f"/{name}", description=description, schema=schema
    )


TOOLS = [
    tool("forecast", "The weather for the coming days.", "city"),
    tool("search_movies", "Find films by title.", "query"),
    tool("getInvoiceTotal"),
    tool("convert", "Exchange one currency for another.", "amount"),
    tool("lookup", "Look a record up.", "zorblaxCode"),
]
TEXTS = sorted({text for one in TOOLS for text in views(one)})
CONFIG = RetrievalConfig(k=2)


@pytest.fixture(scope="module")
def retriever(tmp_path_factory):
    retriever = Retriever(TOOLS, CONFIG, tmp_path_factory.mktemp("index"))
    asyncio.run(retriever.build())
    return retriever


@pytest.mark.parametrize(
    ("query", "name"),
    [("Will it rain tomorrow?", "forecast"), ("invoices", "getInvoiceTotal"), ("zorblax", "lookup")],
)
async def test_search_goes_by_meaning_and_by_the_words_in_names(retriever, query, name):
    first, second = await retriever.search(query, 2)
    assert first.tool.name == name
    assert first.score > second.score


@pytest.mark.parametrize("query", ["Wird es morgen regnen?", "明日は雨が降りますか", "Завтра будет дождь?"])
async def test_another_language_is_read_by_the_multilingual_encoder(tmp_path, query):
    [hit] = await Retriever(TOOLS, CONFIG, tmp_path).search(query, 1)
    assert (hit.tool.name, "meaning" in hit.reason) == ("forecast", True)


async def test_english_needs_no_second_encoder_and_its_absence_is_no_failure(tmp_path, caplog):
    retriever = Retriever(TOOLS, RetrievalConfig(multilingual_encoder=str(tmp_path / "absent")), tmp_path)
    await retriever.search("Restart nginx on web-1", 1)
    assert "multilingual_encoder" not in caplog.text

    [hit] = await retriever.search("Zeig mir bitte den zorblax", 1)
    assert hit.tool.name == "lookup" and "multilingual_encoder" in caplog.text


@pytest.mark.parametrize("query", ["", "the", "\ud800", "long " * 100_000], ids=range(4))
async def test_any_query_gets_a_ranking(retriever, query):
    assert len(await retriever.search(query, 100)) == len(TOOLS)


async def test_select_favours_the_last_message_and_remembers_the_one_before(retriever):
    tools = await retriever.select(["Find the film Alien", "What is the weather in Oslo?"])
    assert [tool.name for tool in tools] == ["forecast", "search_movies"]


async def test_a_small_catalog_needs_no_encoder(tmp_path):
    retriever = Retriever(TOOLS, RetrievalConfig(encoder=str(tmp_path / "absent")), tmp_path)
    await retriever.build()
    assert retriever.state == "ready"
    assert await retriever.select(["anything"]) == TOOLS


async def test_an_empty_catalog_has_no_hits(tmp_path):
    assert await Retriever([], CONFIG, tmp_path).search("anything", 3) == []


async def test_a_build_outlives_a_cancelled_caller(tmp_path):
    retriever = Retriever(TOOLS, CONFIG, tmp_path)
    first, second = asyncio.create_task(retriever.build()), asyncio.create_task(retriever.build())
    await asyncio.sleep(0)
    assert retriever.state == "building"
    first.cancel()
    await second
    assert retriever.state == "ready"


@pytest.fixture
def embedded(monkeypatch):
    """The texts that reach the real encoder."""
    texts, encode = [], Encoder.encode_tools
    monkeypatch.setattr(Encoder, "encode_tools", lambda self, new: texts.extend(new) or encode(self, new))
    return texts


async def test_only_new_tools_are_embedded(tmp_path, embedded):
    await Retriever(TOOLS[1:], CONFIG, tmp_path).build()
    await Retriever(TOOLS, CONFIG, tmp_path).build()
    assert sorted(embedded) == TEXTS


async def test_a_damaged_cache_is_rebuilt(tmp_path, embedded):
    await Retriever(TOOLS, CONFIG, tmp_path).build()
    [file] = tmp_path.rglob("*.npz")
    file.write_bytes(b"damaged")
    await Retriever(TOOLS, CONFIG, tmp_path).build()
    await Retriever(TOOLS, CONFIG, tmp_path).build()
    assert sorted(embedded) == sorted(2 * TEXTS)


async def test_stale_vectors_do_not_pile_up(tmp_path):
    for version in range(6):
        await Retriever([tool(f"{one.name}{version}") for one in TOOLS], CONFIG, tmp_path).build()
    assert len(list(tmp_path.rglob("*.npz"))) <= 2


async def test_a_large_build_answers_by_words_and_resumes(tmp_path, monkeypatch, embedded):
    monkeypatch.setattr("treecall.retriever.retriever._WORTH_WAITING_FOR", 2)
    monkeypatch.setattr("treecall.retriever.indexing._BATCH", 2)
    answered, encode = threading.Event(), Encoder.encode_tools

    def interrupted(self, texts):
        answered.wait(30)
        if embedded:
            raise InterruptedError
        return encode(self, texts)

    with monkeypatch.context() as patch:
        patch.setattr(Encoder, "encode_tools", interrupted)
        retriever = Retriever(TOOLS, CONFIG, tmp_path)
        [hit] = await retriever.search("films", 1)
        assert (hit.reason, retriever.state) == ('matches "films" by words', "building")
        answered.set()
        with pytest.raises(InterruptedError):
            await retriever.build()
    await Retriever(TOOLS, CONFIG, tmp_path).build()
    assert sorted(embedded) == TEXTS


def test_a_folder_is_known_by_its_contents(tmp_path):
    (tmp_path / "model.safetensors").write_bytes(b"before")
    before = fingerprint(str(tmp_path))
    (tmp_path / "model.safetensors").write_bytes(b"after!")
    assert fingerprint(str(tmp_path)) != before


async def test_a_missing_encoder_leaves_search_by_words(tmp_path, caplog):
    retriever = Retriever(TOOLS, RetrievalConfig(encoder=str(tmp_path / "absent"), k=2), tmp_path)
    await retriever.build()
    [hit] = await retriever.search("films", 1)
    assert (hit.tool.name, retriever.state) == ("search_movies", "lexical")
    [line] = [record.message for record in caplog.records if record.name.startswith("treecall")]
    assert "retrieval.encoder" in line
