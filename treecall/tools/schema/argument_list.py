"""Collects a tool's arguments one by one."""

from treecall.tools.http.endpoint import Encoding, Location, Parameter
from treecall.tools.schema.json_schema import Schema


class ArgumentList:
    """Collects arguments. The first to claim a name keeps it, and later ones add their location."""

    def __init__(self) -> None:
        self.parameters: list[Parameter] = []
        self.renamed: dict[str, str] = {}
        self._fields: dict[str, Schema] = {}
        self._required: list[str] = []

    def __contains__(self, argument: str) -> bool:
        return argument in self._fields

    @property
    def schema(self) -> Schema:
        required = {"required": self._required} if self._required else {}
        return {"type": "object", "properties": self._fields, **required, "additionalProperties": False}

    def add_parameter(self, name: str, location: Location, schema: Schema, required: bool) -> None:
        if any((one.name, one.location) == (name, location) for one in self.parameters):
            return
        encoding = Encoding("simple", explode=False) if location in ("path", "header") else Encoding()
        argument = self.claim(name, location, schema, required)
        self.parameters.append(Parameter(argument, name, location, encoding))

    def add_field(self, name: str, schema: Schema, required: bool) -> None:
        """Adds an argument for a field of the body."""
        if (argument := self.claim(name, "body", schema, required)) != name:
            self.renamed[argument] = name

    def claim(self, name: str, location: str, schema: Schema, required: bool) -> str:
        while name in self._fields:
            name = f"{location}_{name}"
        self._fields[name] = schema
        if required:
            self._required.append(name)
        return name
