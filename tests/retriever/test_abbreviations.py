import pytest

from treecall.retriever.abbreviations import Abbreviations
from treecall.retriever.literals import count_names, count_values
from treecall.tools import Tool

PATHS = (
    "/v1/parcels",
    "/v1/parcels/{id}",
    "/v1/deliveryRoutes",
    "/v1/vans",
    "/v1/van_agreement_notes",
    "/-/_",
)
TERMS = Abbreviations(
    [
        *(Tool(name="t", source="s", method="GET", path=path) for path in PATHS),
        *[Tool(name="t", source="s", method="GET", path="/x", description="Get a bill lading")] * 3,
    ]
)


@pytest.mark.parametrize(
    ("request_", "terms"),
    [
        ("Where is par_81?", ["parcel"]),
        ("Where is pcl_a7x?", ["parcel"]),
        ("DR4411を見せて", ["delivery route"]),
        ("List the DRs", ["delivery route"]),
        ("Print the BL", ["bill lading"]),
        ("Which VAN is free?", []),
        ("Is par the score?", []),
        ("Where is zz_81?", []),
    ],
)
def test_an_abbreviation_is_read_as_a_term_of_the_api(request_, terms):
    assert [term for term, _ in TERMS.meant_by(request_)] == terms


@pytest.mark.parametrize(
    ("text", "values", "names"),
    [
        ("Close acme/shop#42", 3, 0),
        ("Fetch https://example.com/a/b", 1, 0),
        ('Who directed Dark City, and "up"? Tell me.', 0, 2),
    ],
)
def test_values_and_names_are_counted(text, values, names):
    assert (count_values(text), count_names(text)) == (values, names)
