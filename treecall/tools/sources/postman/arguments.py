"""Collects a Postman request's arguments, with what is sent for those that are left out."""

from dataclasses import replace
from typing import Any

from treecall.tools.http.endpoint import Location, Parameter
from treecall.tools.http.generated import Generated
from treecall.tools.schema.argument_list import ArgumentList


class Arguments(ArgumentList):
    def __init__(self) -> None:
        super().__init__()
        self.generated: dict[str, Any] = {}

    def generate(self, name: str, location: Location | None, template: Any) -> None:
        """Has a value generated for an added parameter or, with no location, for a field of the body."""
        if not template:
            return
        if location:
            name = self._parameter(name, location).argument
        else:
            name = next((argument for argument, field in self.renamed.items() if field == name), name)
        self.generated[name] = template

    def add_generated_header(self, name: str, template: Generated) -> None:
        """Adds a generated header, but not as an argument.

        A model that varied a request's id could repeat a write.
        """
        self.parameters.append(Parameter(argument := f"header {name}", name, "header"))
        self.generated[argument] = template

    def preset(self, name: str, pairs: str, default: str | list[str]) -> None:
        parameter = self._parameter(name, "query")
        self._fields[parameter.argument] |= {"default": default}
        self.parameters[self.parameters.index(parameter)] = replace(parameter, preset=pairs)

    def _parameter(self, name: str, location: Location) -> Parameter:
        return next(one for one in self.parameters if (one.name, one.location) == (name, location))
