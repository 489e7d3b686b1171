"""Values as people type them in suites, demonstrations, templates and the config."""

import json

import pytest

from treecall.config import load_config
from treecall.evaluation.changes import compare
from treecall.evaluation.loading import load_suite
from treecall.retriever.demonstrations import read_demonstrations
from treecall.retriever.templates import fill, read_templates
from treecall.tools.schema.numerals import exact_json


@pytest.fixture
def saved(tmp_path):
    def saved(text):
        (tmp_path / "it.yaml").write_text(text)
        return tmp_path / "it.yaml"

    return saved


def test_a_price_in_a_demonstration_is_a_number(saved):
    call = "{tool: add, arguments: {price: 9.90, code: '9.90', zip: 01234}, result: [{total: 19.80}]}"
    (one,) = read_demonstrations(saved(f"- {{task: Add it, calls: [{call}], answer: 19.80}}"))
    assert one.calls[0].call.arguments == {"price": 9.9, "code": "9.90", "zip": "01234"}
    assert (one.calls[0].result, one.answer) == ('[{"total":19.80}]', "19.80")


def test_a_price_in_a_pool_is_a_number_that_keeps_its_spelling(saved):
    call = "{tool: add, arguments: {price: '{price}', tax: 0.20}}"
    template = f"{{tasks: 'Add it for {{price}}', calls: {call}, answer: Done}}"
    filling = next(read_templates(saved(f"pools: {{price: [9.90]}}\ntemplates: [{template}]")).fillings(0))
    assert filling.task == "Add it for 9.90"
    assert fill(filling.template.calls[0].arguments, filling.values) == {"price": 9.9, "tax": 0.2}


@pytest.mark.parametrize(("price", "is_done"), [(9.9, True), ("9.90", True), (9.09, False)])
def test_values_in_a_suite(saved, price, is_done):
    expect = "{changes: {create: items, fields: {price: 9.90, gift: yes}}}"
    setup = "{tool: add, arguments: {prices: [9.90]}}"
    (task,) = load_suite(saved(f"tasks: [{{id: 1.10, input: Add, setup: {setup}, expect: {expect}}}]"))
    assert (task.id, exact_json(task.setup[0].arguments)) == ("1.10", '{"prices": [9.90]}')
    assert json.loads(task.model_dump_json())["setup"][0]["arguments"] == {"prices": [9.9]}
    after = {"items": {"1": {"price": price, "gift": True}}}
    assert (not compare(task.expect.changes, {}, after).missing) == is_done


def test_a_suite_warns_of_what_yaml_cuts_and_splits(saved, caplog):
    task = "- id: a\n  input: Where is order #1042 now?\n  expect:\n    answer:\n      holds: [1,500]"
    load_suite(saved(f"tasks:\n{task}"))
    cut, split = caplog.messages
    assert "line 3: YAML takes ` #`" in cut
    assert "line 6: YAML splits a number" in split


def test_a_decimal_in_the_configs_free_form_settings_is_a_number(saved):
    http = "{url: 'http://127.0.0.1:1/a', description: A, query: {price: {type: number, minimum: 0.50}}}"
    config = load_config(saved(f"model: {{sampling: {{top_p: 0.90}}}}\nsources: [{{name: a, http: {http}}}]"))
    assert config.model.sampling["top_p"] == 0.9
    assert config.sources[0].http.query["price"]["minimum"] == 0.5
