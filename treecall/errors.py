"""Defines the errors, by who has to act. Each message is one line that names the cause and the fix."""


class TreecallError(Exception):
    """This is the base of every error that treecall raises on purpose."""


class ConfigError(TreecallError):
    """The operator has to change the configuration, a flag or the environment."""


class SourceError(TreecallError):
    """An API document cannot be read or understood."""


class StoreError(TreecallError):
    """The run store cannot be opened or written."""


class ModelError(TreecallError):
    """The model cannot be reached, cannot be loaded, or refused a request."""


class ContextOverflow(ModelError):
    """The prompt is longer than the model's context."""


class PlannerError(TreecallError):
    """A planner broke a rule of the runtime; its author has to act."""


class InvalidCall(TreecallError):
    """A tool call was not sent. The message is written for the model, which can correct the call."""


class RequestError(TreecallError):
    """The client has to change its request."""

    def __init__(self, message: str, *, param: str | None = None, code: str | None = None) -> None:
        super().__init__(message)
        self.param = param
        self.code = code


class NotFound(RequestError):
    """The run, tool or model that the client named does not exist."""


class Unauthorized(RequestError):
    """The request has no valid API key."""


class Busy(RequestError):
    """The client has to wait: it is over its rate limit, or the service is full."""

    def __init__(self, message: str, *, code: str, seconds: float = 1) -> None:
        super().__init__(message, code=code)
        self.seconds = seconds


class Forbidden(RequestError):
    """A policy rules the request out."""


class NobodyToAsk(Forbidden):
    """A write needs a person's approval, which a direct call cannot get."""


class Conflict(RequestError):
    """The run has moved on since the client last saw it."""
