"""Writes the service's log, as text or as one JSON object a line."""

import json
import logging
from datetime import UTC, datetime
from typing import Literal

from treecall.runtime.workers.ownership import CURRENT_RUN


class JsonLines(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        fields = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname.lower(),
            "logger": record.name,
            "message": record.getMessage(),
            "run_id": CURRENT_RUN.get(),
            "exception": self.formatException(record.exc_info) if record.exc_info else None,
        }
        return json.dumps({name: value for name, value in fields.items() if value is not None})


def log_as(kind: Literal["text", "json"]) -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(JsonLines() if kind == "json" else logging.Formatter("%(levelname)s: %(message)s"))
    logging.basicConfig(handlers=[handler])
    logging.captureWarnings(True)
    logging.getLogger("treecall").setLevel(logging.INFO)


def show_progress_lines() -> None:
    """Prints progress for a command that keeps no log, so that a long start is never silent."""
    logger = logging.getLogger("treecall.progress")
    logger.setLevel(logging.INFO)
    logger.handlers, logger.propagate = [logging.StreamHandler()], False
