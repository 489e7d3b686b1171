"""Some 13,500 tools of many small APIs, among which ToolBench's own have to be found.

They stand in for the rest of RapidAPI. Sets that describe plain functions are rewritten in ToolBench's
format, so that no tool can be told from a real one by its method, its path or the name of its source.
"""

import json
from dataclasses import replace

from benchmarks.public_data import listed_documents
from benchmarks.retrieval.files import OUT, imported, lines

SOURCE = "rapidapi"
MOST_OPERATIONS = 300
"""A larger OpenAPI document is left out."""


def crowd(data):
    file = OUT / "functions.json"
    file.parent.mkdir(parents=True, exist_ok=True)
    functions = [*seal_tools(data), *apibench(data), *toole(data), *bfcl(data)]
    file.write_text(json.dumps({"api_list": functions}))
    tools = [*imported(name=SOURCE, toolbench=str(file)).values(), *small_documents(data)]
    # The importer has not seen ToolBench's names, so a tool here might have taken one of them.
    return [replace(tool, name=f"{tool.name}_") for tool in tools]


def small_documents(data):
    sizes = {row["file"]: int(row["operations"]) for row in listed_documents()}
    tools = imported(name=SOURCE, openapi=str(data / "openapi")).values()
    return [tool for tool in tools if sizes[tool.document] <= MOST_OPERATIONS]


def api(category, service, name, description, parameters=None, required=(), reply=None):
    described = [
        {"name": key, "type": str(one.get("type")), "description": one.get("description")}
        for key, one in (parameters or {}).items()
    ]
    return {
        "category_name": category,
        "tool_name": service,
        "api_name": name,
        "api_description": description,
        "required_parameters": [one for one in described if one["name"] in required],
        "optional_parameters": [one for one in described if one["name"] not in required],
        "template_response": reply,
    }


def seal_tools(data):
    for row in lines(data / "seal_tools/tool.jsonl"):
        category, _, service = row["field"].partition("/")
        about = row["api_name"], row["api_description"], row["parameters"], row["required"]
        yield api(category, service or category, *about, dict.fromkeys(row["responses"], "str"))


def apibench(data):
    for file in sorted((data / "apibench/api").glob("*.jsonl")):
        for row in lines(file):
            yield api(row["domain"], str(row["functionality"]), str(row["api_name"]), row["description"])


def toole(data):
    for name, description in json.loads((data / "toole/plugin_des.json").read_text()).items():
        yield api("Tools", name, name, description)


def bfcl(data):
    """What stands before the dot in a function's name, if it has one, is taken for its service."""
    for file in sorted((data / "bfcl").glob("*.json")):
        for function in (function for row in lines(file) for function in row["function"]):
            name, schema = function["name"], function["parameters"]
            about = function["description"], schema.get("properties"), schema.get("required", ())
            yield api("Data", name.partition(".")[0], name, *about)
