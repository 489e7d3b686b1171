"""Nautobot's configuration, which it reads in its own virtual environment.

PostgreSQL and Redis listen on Unix sockets in NAUTOBOT_ROOT. No worker runs, so no job or webhook does.
"""

import os

from nautobot.core.settings import *  # noqa: F403
from nautobot.core.settings import CACHES, DATABASES

_SOCKETS = os.environ["NAUTOBOT_ROOT"]

ALLOWED_HOSTS = ["127.0.0.1"]
SECRET_KEY = "a fixed signing key for a throwaway server that listens on loopback only"

INSTALLATION_METRICS_ENABLED = False
METRICS_ENABLED = False
OTEL_PYTHON_DJANGO_INSTRUMENT = False
RELEASE_CHECK_URL = ""

# A reset ends the server's connections, and the health checks make it open new ones.
DATABASES["default"].update(
    NAME="nautobot", USER="nautobot", HOST=f"{_SOCKETS}/postgresql", PORT="5432", CONN_HEALTH_CHECKS=True
)
CACHES["default"]["LOCATION"] = f"unix://{_SOCKETS}/redis.sock?db=1"
CELERY_BROKER_URL = f"redis+socket://{_SOCKETS}/redis.sock"
