import pytest
from hypothesis import given
from hypothesis import strategies as st

from treecall.errors import RequestError
from treecall.runtime.saved import program_text, sql_text
from treecall.runtime.tables import engine
from treecall.runtime.tables.syntax import as_sql, parse

TEXTS = st.lists(st.sampled_from([*"'\"\\`;[]%\n é", "--", "/*", ":a", "x", " OR 1=1"])).map("".join)


@given(TEXTS, st.integers(-9, 9))
def test_a_value_is_never_read_as_sql(text, number):
    statement = sql_text.bound(
        "SELECT :a, 1-:n, ':a', :a IN :l, 'q' IN (:l) -- :a", {"a": text, "n": number, "l": [text]}
    )

    assert engine.query(as_sql(parse(statement).query), []).rows == [[text, 1 - number, ":a", 1, 0]]


@given(TEXTS)
def test_a_value_is_never_read_as_python(text):
    seen = []
    exec(program_text.bound("sql('SELECT :a'); sql(arguments['a'])", {"a": text}), {"sql": seen.append})

    assert seen == [sql_text.bound("SELECT :a", {"a": text}), text]


async def test_arguments_are_checked(agent):
    sql = "SELECT title FROM issues WHERE repo = :repo AND number IN (:numbers) ORDER BY number LIMIT :limit"
    await agent.save("some", sql=sql, arguments={"numbers": [1], "limit": 5})
    run = await agent.run_saved("some", {"repo": "acme/billing", "numbers": "[2, 3]", "limit": "1"})

    assert run.result.rows == [["Task 1"]]
    for arguments, complaint in [
        ({}, "`repo`, give a value"),
        ({"repo": "x", "limit": "many"}, "`limit`, give a number"),
        ({"repo": {"a": 1}}, "give a text"),
        ({"repo": "x", "numbers": ["n" * 1000] * 200}, "Give fewer values"),
        ({"rep": "x"}, "Its arguments are: repo, numbers, limit"),
    ]:
        with pytest.raises(RequestError, match=complaint):
            await agent.run_saved("some", arguments)


async def test_a_text_from_the_terminal_can_stand_for_a_number(agent):
    sql = "SELECT number FROM issues WHERE comments > :least AND number != :n LIMIT :limit"
    await agent.save("busy", sql=sql)
    as_texts = await agent.run_saved("busy", {"least": "4", "n": "6", "limit": "2"})

    assert as_texts.result.rows == [[7], [13]]


@pytest.mark.parametrize(
    ("fields", "complaint"),
    [
        ({"sql": "SELECT * FROM :table"}, "not valid"),
        ({"sql": "SELECT * FROM isues"}, "issues"),
        ({"sql": "SELECT 1", "arguments": {"a": 1}}, "No step uses"),
        ({"steps": [{"program": "print(lost())"}]}, "no function `lost`"),
        ({"steps": [{"program": "sql(f\"SELECT '{arguments['a']}'\")"}]}, "builds its SQL"),
        (
            {"steps": [{"program": "a = arguments.get('a'); sql('SELECT :a, ' + a); sql('SELECT :a')"}]},
            "by its name",
        ),
        ({"sql": "DELETE FROM repos WHERE true", "question": "Tidy up", "match": True}, "cannot write"),
    ],
)
async def test_what_cannot_run_is_not_saved(agent, fields, complaint):
    with pytest.raises(RequestError, match=complaint):
        await agent.save("wrong", **fields)

    assert await agent.list_saved() == []
