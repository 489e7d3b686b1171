"""Real servers for live tests and benchmarks, each on a free loopback port and in a temporary folder.

All but `world` come from the environments that scripts/live-env.sh makes.
"""

import os
import secrets
import shutil
import signal
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

import httpx

from tests.support.servers import free_port
from treecall.models.engines.remote.vllm_command import vllm_command

ROOT = Path(__file__).parents[2]
HOST = "127.0.0.1"
MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
CONTEXT_TOKENS = 4096
TOOL_FLAGS = (
    *("--chat-template", str(ROOT / "tests/live/tools.jinja")),
    "--trust-request-chat-template",
    *("--tool-call-parser", "hermes"),
    *("--tool-strict-level", "parameter"),
)
"""With these, `vllm` serves the native dialect too. So small a model calls a tool only under
`tool_choice: required`, and gets the arguments right only if they are held to their schema."""


@dataclass(frozen=True)
class Service:
    url: str
    source: dict | None = None
    """An entry for the configuration's `sources`."""
    folder: Path | None = None
    """The files that it serves."""


@contextmanager
def vllm(*flags, adapter=None, table_adapter=None):
    """SmolLM2-135M on a CPU. `url` is ready for `model.url`."""
    port, url = _address()
    program = _program(".venv-vllm", "vllm")
    extra = ["--dtype", "float32", "--max-model-len", str(CONTEXT_TOKENS), "--enforce-eager", *flags]
    command = vllm_command(
        MODEL,
        adapter=adapter,
        host=HOST,
        port=port,
        extra=extra,
        executable=program,
        table_adapter=table_adapter,
    )
    environment = {
        "PATH": f"{program.parent}{os.pathsep}{os.environ['PATH']}",
        "VLLM_NO_USAGE_STATS": "1",
        "VLLM_CPU_KVCACHE_SPACE": "1",
        "VLLM_CPU_OMP_THREADS_BIND": "nobind",
        "VLLM_HOST_IP": HOST,
        "GLOO_SOCKET_IFNAME": "lo",
        "OMP_NUM_THREADS": "2",
        "OMP_WAIT_POLICY": "PASSIVE",
    }
    with _folder() as folder, running(command, folder, f"{url}/health", environment, seconds=600):
        yield Service(f"{url}/v1")


@contextmanager
def kinto():
    """An empty Kinto in memory, with one account, which may create buckets."""
    port, url = _address()
    program = _program(".venv-services", "kinto")
    account = {"username": "admin", "password": secrets.token_hex(8)}
    with _folder() as folder:
        init = [program, "init", "--backend", "memory", "--cache-backend", "memory", "--host", HOST]
        subprocess.run(init, cwd=folder, env=_environment({}), check=True, stdout=subprocess.DEVNULL)
        with running([program, "start", "--port", port], folder, f"{url}/v1/"):
            body = {"data": {"password": account["password"]}}
            httpx.put(f"{url}/v1/accounts/admin", json=body, trust_env=False, timeout=60).raise_for_status()
            yield Service(url, _source("kinto", f"{url}/v1", "/__api__", basic=account))


@contextmanager
def jupyter():
    """A Jupyter Server over an empty folder, without terminals."""
    port, url = _address()
    token = secrets.token_hex(16)
    with _folder() as folder:
        files = folder / "files"
        files.mkdir()
        command = [
            _program(".venv-services", "jupyter-server"),
            f"--ip={HOST}",
            f"--port={port}",
            "--allow-root",
            f"--IdentityProvider.token={token}",
            f"--ServerApp.root_dir={files}",
            "--ServerApp.port_retries=0",
            "--ServerApp.terminals_enabled=False",
        ]
        environment = {f"JUPYTER_{kind}_DIR": str(folder / kind) for kind in ("CONFIG", "DATA", "RUNTIME")}
        with running(command, folder, f"{url}/api", environment):
            yield Service(url, _source("jupyter", url, "/api/spec.yaml", bearer=token), files)


@contextmanager
def httpbin():
    port, url = _address()
    command = [_program(".venv-services", "flask"), "--app", "httpbin:app", "run", "-h", HOST, "-p", port]
    with _folder() as folder, running(command, folder, f"{url}/get"):
        yield Service(url, _source("httpbin", url, "/spec.json"))


@contextmanager
def world(port=None):
    """The example API."""
    port, url = _address(port)
    command = [sys.executable, "-m", "uvicorn", "examples.world:app", "--host", HOST, "--port", port]
    with _folder() as folder, running([*command, "--app-dir", ROOT], folder, f"{url}/openapi.json"):
        yield Service(url, _source("world", url, "/openapi.json"))


class PostgreSQL:
    """It trusts every connection from this machine. `url` lacks a database's name."""

    def __init__(self, folder):
        self._port = free_port()
        self.url = f"postgresql://treecall@{HOST}:{self._port}"
        self._folder = folder
        places = [
            ROOT / ".venv-postgresql/bin",
            *sorted(Path("/usr/lib/postgresql").glob("*/bin"), reverse=True),
        ]
        self._control = shutil.which("pg_ctl", path=os.pathsep.join([*map(str, places), os.environ["PATH"]]))
        if self._control is None:
            raise RuntimeError("PostgreSQL is missing; run scripts/live-env.sh")
        self._user = "nobody" if os.geteuid() == 0 else None  # It refuses to run as root.
        if self._user:
            shutil.chown(folder, self._user)
        self._run("initdb", "-o", "--auth=trust --username=treecall --encoding=UTF8 --locale=C --no-sync")

    def start(self):
        self._run("start", "-l", "log", "-o", f"-h {HOST} -p {self._port} -k ''")

    def stop(self):
        self._run("stop", "-m", "immediate")

    def _run(self, *words):
        command = [self._control, "-D", "data", *words]
        subprocess.run(command, cwd=self._folder, user=self._user, check=True, stdout=subprocess.DEVNULL)


@contextmanager
def postgresql():
    with _folder() as folder:
        server = PostgreSQL(folder)
        server.start()
        try:
            yield server
        finally:
            server.stop()


def _address(port=None):
    port = port or free_port()
    return port, f"http://{HOST}:{port}"


def _source(name, base_url, document, **auth):
    return {"name": name, "openapi": base_url + document, "base_url": base_url, "auth": auth}


def _program(environment, name):
    program = ROOT / environment / "bin" / name
    if not program.exists():
        raise RuntimeError(f"{program} is missing; run scripts/live-env.sh")
    return program


def _environment(additions):
    # These environments are not byte-compiled when installed, so the first start has to cache its work.
    return {key: value for key, value in os.environ.items() if key != "PYTHONDONTWRITEBYTECODE"} | additions


@contextmanager
def _folder():
    with TemporaryDirectory(prefix="treecall-") as folder:
        yield Path(folder)


@contextmanager
def running(command, folder, ready_url, environment=None, seconds=120):
    log = folder / "server.log"
    with log.open("wb") as output:
        process = subprocess.Popen(
            [str(word) for word in command],
            cwd=folder,
            env=_environment(environment or {}),
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=subprocess.STDOUT,
            start_new_session=True,
        )
    try:
        if not _became_ready(process, ready_url, seconds):
            tail = "\n".join(log.read_text(errors="replace").splitlines()[-40:])
            raise RuntimeError(f"{command[0]} did not come up at {ready_url}. Its log ends:\n{tail}")
        yield
    finally:
        _stop(process)


def _became_ready(process, url, seconds):
    deadline = time.monotonic() + seconds
    with httpx.Client(trust_env=False) as client:
        while process.poll() is None and time.monotonic() < deadline:
            with suppress(httpx.TransportError):
                if client.get(url).is_success:
                    return True
            time.sleep(0.2)
    return False


def _stop(process):
    """Ask the whole process group to end, then end what is left of it, such as a stuck worker."""
    for signal_number in (signal.SIGTERM, signal.SIGKILL):
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal_number)
        with suppress(subprocess.TimeoutExpired):
            process.wait(15)
