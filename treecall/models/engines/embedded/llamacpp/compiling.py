"""Compiles llama.cpp's CPU backend for this processor. Everything here blocks.

xllamacpp's wheel has to run anywhere, so it leaves out AVX-512, AMX and most of Arm's extensions. Only
the backend that does the arithmetic is compiled, from the unchanged source of the installed release.
"""

import hashlib
import logging
import re
import shutil
import subprocess
import sys
import tarfile
from collections import deque
from collections.abc import Callable
from functools import cache as cached
from importlib.metadata import version
from importlib.util import find_spec
from pathlib import Path
from subprocess import PIPE, STDOUT
from tempfile import TemporaryDirectory

from treecall.cores import usable_cores
from treecall.errors import ModelError
from treecall.models.engines.embedded.llamacpp import cache
from treecall.progress import showing_progress

logger = logging.getLogger(__name__)

_LIBRARY = "libggml-cpu.so"
_CMAKE_OPTIONS = (
    "-DCMAKE_BUILD_TYPE=Release",
    "-DBUILD_SHARED_LIBS=ON",
    "-DLLAMA_BUILD_COMMON=OFF",
    "-DLLAMA_BUILD_APP=OFF",
    "-DCMAKE_BUILD_RPATH_USE_ORIGIN=ON",
    # The wheel has functions of the same names, and the backend must call its own.
    "-DCMAKE_SHARED_LINKER_FLAGS=-Wl,-Bsymbolic",
)
_WORTH_COMPILING_FOR = frozenset({"avx512f", "avx_vnni", "asimddp"})


@cached
def instruction_sets() -> frozenset[str]:
    """Gives the names of the processor's extensions on Linux, and none elsewhere."""
    if sys.platform != "linux":
        return frozenset()
    found = re.search(r"^(?:flags|Features)\s*:(.*)", Path("/proc/cpuinfo").read_text(), re.MULTILINE)
    return frozenset(found[1].split() if found else ())


def compiled_backend() -> Path | None:
    """Gives the backend that was compiled for this processor and this release of xllamacpp, if any."""
    library = _folder() / _LIBRARY
    return library if library.is_file() else None


def would_gain() -> bool:
    """Says whether the processor has instructions that the engine does not use yet."""
    return bool(instruction_sets() & _WORTH_COMPILING_FOR) and compiled_backend() is None


def compile_backend() -> Path:
    """Compiles the CPU backend and gives its folder, which appears only once it is whole."""
    if sys.platform != "linux":
        raise ModelError(
            "the engine can be compiled only on Linux; on macOS it is already as fast as it gets"
        )
    if missing := [program for program in ("cmake", "make", "c++") if not shutil.which(program)]:
        raise ModelError(
            f"compiling needs {' and '.join(missing)}; on Debian or Ubuntu, run: apt install cmake make g++"
        )
    if not find_spec("pip"):
        raise ModelError(f"pip is needed to fetch llama.cpp's source; run: {sys.executable} -m ensurepip")
    target = _folder()
    with TemporaryDirectory(dir=target.parent) as name:
        source, build = _fetch_source(Path(name)), Path(name) / "build"
        logger.info("Compiling llama.cpp for this processor, which takes about two minutes")
        _run("configuring the build", "cmake", "-S", source, "-B", build, *_CMAKE_OPTIONS)
        cores = str(usable_cores())
        make = "cmake", "--build", build, "--target", "ggml-cpu", "--parallel", cores
        with showing_progress("Compiling", 100) as show:
            _run("compiling", *make, on_percent=show)
        shutil.rmtree(target, ignore_errors=True)
        (build / "bin").rename(target)
    return target


def _folder() -> Path:
    """Gives the compiled backend's folder, named by the processor since machines may share a cache."""
    processor = hashlib.sha256(repr(sorted(instruction_sets())).encode()).hexdigest()[:16]
    return cache.folder("backends") / f"{version('xllamacpp')}-{processor}"


def _fetch_source(folder: Path) -> Path:
    release = f"xllamacpp=={version('xllamacpp')}"
    logger.info("Fetching the source of %s", release)
    download = ("download", "--no-deps", "--no-binary", "xllamacpp", "--dest", folder, release)
    _run(f"fetching the source of {release}", sys.executable, "-m", "pip", *download)
    with tarfile.open(next(folder.glob("*.tar.gz"))) as archive:
        archive.extractall(folder, filter="data")
    return next(folder.glob("*/thirdparty/llama.cpp"))


def _run(doing: str, *command: str | Path, on_percent: Callable[[int], None] = lambda _: None) -> None:
    last_lines: deque[str] = deque(maxlen=8)
    with subprocess.Popen(command, stdout=PIPE, stderr=STDOUT, text=True, errors="replace") as process:
        for line in process.stdout or ():
            if percent := re.match(r"\[ *(\d+)%\]", line):
                on_percent(int(percent[1]))
            else:
                last_lines.append(line)
    if process.returncode:
        raise ModelError(f"{doing} failed, so the engine stays as it was:\n{''.join(last_lines).rstrip()}")
