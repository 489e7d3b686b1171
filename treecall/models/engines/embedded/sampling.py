"""Defines the sampling options that the embedded model understands."""

from collections.abc import Mapping
from typing import Annotated, Any, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError, field_validator

from treecall.config import explain
from treecall.errors import ModelError


class Sampling(BaseModel):
    """Holds the sampling options. Unknown ones are ignored, so one configuration suits a server too."""

    model_config = ConfigDict(frozen=True, allow_inf_nan=False)

    temperature: float = Field(0, ge=0)
    top_p: float = Field(1, ge=0, le=1)
    top_k: int = Field(0, ge=-1)
    """0 and -1 both mean no limit, as in vLLM."""
    seed: int | None = Field(None, ge=-(2**63), lt=2**64)
    stop: tuple[Annotated[str, Field(min_length=1)], ...] = ()

    @field_validator("stop", mode="before")
    @classmethod
    def _one_or_many(cls, stop: Any) -> Any:
        return (stop,) if isinstance(stop, str) else stop

    @property
    def is_greedy(self) -> bool:
        return self.temperature < 1e-5

    @classmethod
    def parse(cls, options: Mapping[str, Any]) -> Self:
        try:
            return cls.model_validate({key: value for key, value in options.items() if value is not None})
        except ValidationError as error:
            raise ModelError(f"bad sampling option {explain(error)}") from None
