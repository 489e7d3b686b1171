import jsonschema_rs
import pytest

from treecall.tools.schema.validators import local_validator

pytestmark = pytest.mark.parametrize(
    "build", [jsonschema_rs.validator_for, jsonschema_rs.Draft202012Validator]
)


def test_a_reference_within_the_schema_is_followed(build):
    validator = local_validator({"$ref": "#/$defs/id", "$defs": {"id": {"type": "integer"}}}, build)
    assert validator.is_valid(1)
    assert not validator.is_valid("one")


def test_a_reference_to_a_file_is_refused(build, tmp_path):
    (path := tmp_path / "id.json").write_text('{"type": "integer"}')
    with pytest.raises(ValueError, match=r"\A.*stay inside the schema.*\Z"):
        local_validator({"$ref": f"file://{path}"}, build)


def test_a_broken_schema_is_one_short_line(build):
    with pytest.raises(ValueError, match=r"\A.{1,300}\Z"):
        local_validator({"type": "thing" * 1000}, build)
