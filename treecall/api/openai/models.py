"""Serves /v1/models, where a model's id picks the planner."""

from typing import Any

from fastapi import APIRouter

from treecall.config import PlannerConfig
from treecall.errors import NotFound
from treecall.planners import planner_names
from treecall.runtime.tasks import Options

router = APIRouter(prefix="/v1/models")

_NO_TOOLS = "treecall/no-tools"


def options_of(model_id: str) -> Options:
    _model(model_id)
    if model_id == _NO_TOOLS:
        return {"planner": PlannerConfig(name="react"), "tools": ()}
    planner = model_id.partition("/")[2]
    return {"planner": PlannerConfig(name=planner) if planner else None}


@router.get("")
async def list_models() -> dict[str, Any]:
    return {"object": "list", "data": [_model(model_id) for model_id in _model_ids()]}


@router.get("/{model_id:path}")
async def get_model(model_id: str) -> dict[str, Any]:
    return _model(model_id)


def _model_ids() -> list[str]:
    return ["treecall", *(f"treecall/{name}" for name in planner_names()), _NO_TOOLS]


def _model(model_id: str) -> dict[str, Any]:
    if model_id not in _model_ids():
        message = f"There is no model {model_id[:80]!r}; use one of {', '.join(_model_ids())}."
        raise NotFound(message, param="model", code="model_not_found")
    return {"id": model_id, "object": "model", "created": 0, "owned_by": "treecall"}
