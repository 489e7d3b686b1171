import random

import pytest
from llguidance import LLMatcher, grammar_from

from treecall.errors import InvalidCall
from treecall.runtime.grounding.facets import Facet
from treecall.runtime.guide import grammars
from treecall.runtime.guide.options import Option
from treecall.runtime.guide.simple import Setting, Simple, Term, read
from treecall.runtime.guide.simple import Test as Check
from treecall.runtime.guide.writing import as_sql, as_written
from treecall.runtime.tables.syntax import parse
from treecall.tools.resources.columns import Column
from treecall.tools.resources.resource import Resource

FACETS = {
    name: Facet(name, Column(name, "text", field=(name,)))
    for name in ("name", "index", "order", "when", "group")
}
VALUES = ["it's", 'a "b"', "x; DROP TABLE t", "name", "WHERE", "%_", "ü 界", "```", "", 0, -7, 2.5, True]


def random_statement(rng):
    facets, verb = list(FACETS.values()), rng.choice(["select", "update", "delete"])
    simple = Simple(verb, "t")
    for _ in range(rng.randint(1, 3)):
        operator, values = rng.choice([("=", 1), ("=", 3), (">", 1), ("IS NULL", 0)])
        check = Check(rng.choice(facets), operator, tuple(rng.choices(VALUES, k=values)), rng.random() < 0.3)
        simple.conditions.append([check] * rng.randint(1, 2))
    if verb == "select":
        simple.terms = [Term(rng.choice(facets), rng.choice(["", "MAX"])), Term(None, "COUNT")]
    elif verb == "update":
        simple.settings = [Setting(rng.choice(facets).name, rng.choice(VALUES), rng.choice(["set", "add"]))]
    return simple


def test_a_statement_that_is_written_out_reads_back_the_same_and_is_valid_sql():
    rng = random.Random(0)
    for simple in (random_statement(rng) for _ in range(300)):
        assert read(as_written(simple), "t", FACETS) == simple, as_written(simple)
        assert parse(as_sql(simple, FACETS)).verb == simple.verb


def test_or_binds_tighter_than_and():
    simple = read("SELECT name FROM t WHERE index = 1 AND name = 'a' OR name = 'b';", "t", FACETS)
    assert [[one.values for one in some] for some in simple.conditions] == [[(1,)], [("a",), ("b",)]]


@pytest.mark.parametrize(
    "text",
    [
        "I would count the rows.",
        "SELECT colour FROM t;",
        "SELECT name FROM t JOIN u;",
        "DELETE FROM t WHERE name IN (SELECT name FROM u);",
        "UPDATE t SET name = name || 'x' WHERE index = 1;",
        "DELETE FROM t WHERE false;",
        "SHOW TABLES",
    ],
)
def test_anything_but_a_simple_statement_is_refused(text):
    with pytest.raises(InvalidCall):
        read(text, "t", FACETS)


@pytest.mark.parametrize("verb", ["select", "insert", "update", "delete", "call"])
@pytest.mark.parametrize(("fields", "needed"), [(["a", "b.c"], ["a"]), (["a"], [])])
def test_every_grammar_is_valid(verb, fields, needed):
    option = Option(Resource(source="s", noun="t"), "s.t", verb, "go" if verb == "call" else "")
    grammar = grammars.for_statement(option, list(FACETS), fields, fields[:1], needed)
    assert LLMatcher.validate_grammar(grammar_from("gbnf", grammar)) == ""
