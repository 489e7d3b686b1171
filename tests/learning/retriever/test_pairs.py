import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.scripted import GIVE_UP, call, say
from treecall.config import parse_config
from treecall.errors import ConfigError, SourceError
from treecall.learning.retriever.pair_files import read_pairs
from treecall.learning.retriever.pairs import Pair, in_catalog, pairs_from_runs, split

FILES = {
    "a.jsonl": b'{"query": "Rain, caf\xc3\xa9?", "tool": "a"}\n\n{"query": "Both", "tools": ["a", "b"]}',
    "a.json": b'[{"query": "Rain, caf\xc3\xa9?", "tools": "a"}, {"query": "Both", "tool": ["a", "b"]}]',
    "a.yaml": b"- {query: 'Rain, caf\xc3\xa9?', tool: a}\n- {query: Both, tools: [a, b]}",
    "a.csv": b'Query,Tool\n"Rain, caf\xc3\xa9?",a\nBoth,"a, b"\n',
    "excel.CSV": b"Labels;;\r\n\r\nid;tools;query\r\n1;a;Rain, caf\xe9?\r\n;;\r\n2;a|b;Both\r\n",
    "frame.tsv": "\tquery\ttools\n0\tRain, café?\t['a']\n1\tBoth\t['a', 'b']\n".encode("utf-16"),
}


def pair(query, *tools):
    return Pair(query, frozenset(tools), "here")


@pytest.mark.parametrize("name", FILES)
def test_every_format_gives_the_same_pairs(tmp_path, name):
    (tmp_path / name).write_bytes(FILES[name])
    found = [(one.query, one.tools) for one in read_pairs(tmp_path / name)]
    assert found == [("Rain, café?", {"a"}), ("Both", {"a", "b"})]


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.jsonl", '{"query": "q", "tool": "a"}\n{"tool": "a"}', "line 2 has no query"),
        ("a.jsonl", '{"query": "q", "tools": []}', "line 1 names no tool"),
        ("a.jsonl", '{"query": "q", "tools": [{"name": "a"}]}', "line 1: tools are given by name"),
        ("a.json", '["q"]', "item 1 is not a record"),
        ("a.csv", "q,a\n", "has no header"),
        ("a.csv", "query,tool,tool\nq,a,b\n", "line 1 names a column twice"),
        ("a.csv", 'query,tool\n"two\nlines",a\nwell, then,a\n', "line 4 has more cells"),
        ("a.csv", 'query,tool\n"open,a\nq,a\n', "line 2 is not valid CSV"),
        ("a.csv", f"query,tool\nq,{'|'.join(map(str, range(65)))}", "line 2 is over the limit of 64"),
    ],
)
def test_a_bad_record_is_named(tmp_path, name, text, message):
    (tmp_path / name).write_text(text)
    with pytest.raises(SourceError, match=message):
        read_pairs(tmp_path / name)


def test_unknown_tools_are_reported_and_left_out(caplog):
    pairs = [pair("one", "repos/get", "get_wether"), pair("two", "get_wether")]
    assert in_catalog(pairs, {"repos_get", "get_weather"}) == [pair("one", "repos_get")]
    assert "'get_wether' (here and 1 more); did you mean 'get_weather'?" in caplog.text


@given(st.integers(25, 80), st.integers(), st.randoms(use_true_random=True))
def test_a_query_and_its_duplicates_fall_on_one_side(count, seed, chance):
    pairs = [one for n in range(count) for one in (pair(f"task {n}", "a"), pair(f"Task  {n}!", "b"))]
    training, held_out = split(pairs, seed)

    assert (len(training) + len(held_out), len(held_out)) == (count, round(count / 5))
    assert all(one.tools == {"a", "b"} for one in training + held_out)
    assert split(chance.sample(pairs, len(pairs)), seed) == (training, held_out)


def test_too_few_queries_are_refused():
    with pytest.raises(ConfigError, match=r"at least 25 different queries .* there are 1;"):
        split([pair("again", "a")] * 100, 0)


async def test_runs_give_pairs_unless_they_failed_or_are_rated_bad(rig):
    rig.model.clears_runs = True
    async with rig.runtime() as runtime:
        for task, script, rating in [
            ("unrated", [call("get_item", id=1), say("10")], None),
            ("good", [call("get_item", id=1), say("10")], "good"),
            ("bad", [call("get_item", id=1), say("10")], "bad"),
            ("given up", [call("get_item", id=1), GIVE_UP], None),
            ("no call", [say("Hello")], None),
        ]:
            run = await runtime.wait(await rig.start(runtime, *script, task=task))
            if rating:
                await runtime.rate(run.id, rating)
    pairs = await pairs_from_runs(parse_config(rig.settings()))
    assert {one.query: one.tools for one in pairs} == {"unrated": {"get_item"}, "good": {"get_item"}}


async def test_a_missing_store_is_not_created(tmp_path):
    with pytest.raises(ConfigError, match="no stored runs"):
        await pairs_from_runs(parse_config({"data_dir": tmp_path}))
    assert not (tmp_path / "runs.sqlite").exists()
