import pytest

from treecall.models.dialect import Transcript
from treecall.models.engine import Message
from treecall.models.grounding import without_idle_options

TEXT = {"type": "string"}
FIELDS = {
    "repo": TEXT,
    "state": {"type": "string", "enum": ["open", "closed"]},
    "authorName": TEXT,
    "per_page": {"type": "integer"},
    "q": TEXT,
    "_token": TEXT | {"description": "Of the next page"},
}


@pytest.mark.parametrize(
    ("task", "required", "kept"),
    [
        ("List the bugs of treecall", ["repo"], ["repo", "q"]),
        (
            "List 3 closed bugs whose author is Ann",
            ["repo"],
            ["repo", "state", "authorName", "per_page", "q"],
        ),
        ("Which bugs has Ann authored, or opened?", ["repo"], ["repo", "state", "authorName", "q"]),
        ("List the bugs", [], ["repo", "state", "authorName", "per_page", "q"]),
    ],
)
def test_an_optional_argument_needs_a_cause(task, required, kept):
    schema = {"type": "object", "properties": FIELDS, "required": required}
    assert list(without_idle_options(schema, Transcript((Message("user", task),), ()))["properties"]) == kept


def test_a_text_that_the_document_explains_is_always_there():
    fields = {"city": TEXT, "diet": TEXT | {"description": "Such as vegan"}}
    schema = {"type": "object", "properties": fields, "required": ["city"]}
    transcript = Transcript((Message("user", "Gluten-free places in Oslo"),), ())
    assert without_idle_options(schema, transcript) == schema
