"""Bodies whose subtypes are reached only through a discriminator."""

import json

import pytest

from treecall.errors import InvalidCall

AT = "#/components/schemas/"
PET = {"required": ["kind"], "properties": {"kind": {"type": "string"}, "name": {"type": "string"}}}


def schemas(discriminator, at=AT):
    def heir(**fields):
        return {"allOf": [{"$ref": f"{at}Pet"}, {"properties": {k: {"type": v} for k, v in fields.items()}}]}

    pet = PET | {"discriminator": discriminator}
    return {
        "Pet": pet,
        "Cat": heir(lives="integer", size="string"),
        "Dog": heir(bark="string", size="integer"),
    }


@pytest.mark.parametrize("mapping", [{"cat": f"{AT}Cat", "dog": "Dog", "eel": f"{AT}Gone"}, None])
@pytest.mark.parametrize("body", [{"$ref": f"{AT}Pet"}, {"allOf": [{"$ref": f"{AT}Pet"}]}])
async def test_a_subtypes_fields_can_be_sent(operation, mapping, body):
    document = {"components": {"schemas": schemas({"propertyName": "kind", "mapping": mapping})}}
    _, call = await operation(body=body, document=document)
    for pet in ({"kind": "cat", "lives": 9, "size": "S"}, {"kind": "dog", "bark": "loud", "size": 3}):
        assert json.loads(call(**pet).body) == pet
    with pytest.raises(InvalidCall, match="`lives` must be integer"):
        call(kind="cat", lives="many")


async def test_a_subtype_does_not_get_its_siblings_fields(operation):
    document = {"components": {"schemas": schemas({"propertyName": "kind", "mapping": {"dog": "Dog"}})}}
    _, call = await operation(body={"$ref": f"{AT}Cat"}, document=document)
    with pytest.raises(InvalidCall, match="Unknown argument `bark`"):
        call(kind="cat", bark="loud")


async def test_in_swagger_2(load):
    post = {"operationId": "op", "parameters": [{"in": "body", "schema": {"$ref": "#/definitions/Pet"}}]}
    definitions = schemas("kind", "#/definitions/")
    catalog = await load({"swagger": "2.0", "paths": {"/x": {"post": post}}, "definitions": definitions})
    assert "lives" in catalog.prepare(catalog.tools["op"], {"kind": "Cat", "lives": 9}).body


async def test_in_another_file(operation, tmp_path):
    (tmp_path / "eel.json").write_text(json.dumps({"properties": {"volts": {"type": "integer"}}}))
    body = PET | {"discriminator": {"propertyName": "kind", "mapping": {"eel": "./eel.json"}}}
    _, call = await operation(body=body)
    assert "volts" in call(kind="eel", volts=600).body


async def test_one_that_a_union_leaves_out(operation):
    known = {name: {"properties": {name: {"type": "integer"}}} for name in ("cat", "eel")}
    discriminator = {"propertyName": "kind", "mapping": {name: f"{AT}{name}" for name in known}}
    body = {"oneOf": [{"$ref": f"{AT}cat"}], "discriminator": discriminator}
    _, call = await operation(body=body, document={"components": {"schemas": known}})
    assert json.loads(call(body={"kind": "eel", "eel": 1}).body) == {"kind": "eel", "eel": 1}
