"""Runs llama.cpp's server as a process of its own, so that its crash is not treecall's.

It reads its settings from the first line of standard input, prints its address once the model is loaded, and
ends when standard input closes, which is also what happens when treecall is killed.
"""

import ctypes
import json
import os
import sys
from functools import reduce


def use_backend(path: str) -> None:
    """Puts a CPU backend that was compiled on this machine in the place of the wheel's own."""
    from xllamacpp import xllamacpp

    wheel = ctypes.CDLL(xllamacpp.__file__, ctypes.RTLD_GLOBAL)
    compiled = ctypes.CDLL(path)
    wheel.ggml_backend_cpu_reg.restype = compiled.ggml_backend_cpu_reg.restype = ctypes.c_void_p
    wheel.ggml_backend_unload(ctypes.c_void_p(wheel.ggml_backend_cpu_reg()))
    wheel.ggml_backend_register(ctypes.c_void_p(compiled.ggml_backend_cpu_reg()))


def main() -> None:
    import xllamacpp

    address = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)  # The library's own words go to the log.
    settings = json.loads(sys.stdin.readline())
    if backend := settings.pop("backend"):
        use_backend(backend)
    params = xllamacpp.CommonParams()
    for key, value in settings.items():
        if key == "lora_adapters":
            value = [xllamacpp.CommonAdapterLoraInfo(path, 1.0) for path in value]
        *owners, name = key.split(".")
        setattr(reduce(getattr, owners, params), name, value)
    try:
        server = xllamacpp.Server(params)
    except RuntimeError:
        # The library's own thread is still logging the cause, and a traceback would cut into its lines.
        sys.exit(1)
    print(server.listening_address, file=address, flush=True)
    sys.stdin.read()
    os._exit(0)


if __name__ == "__main__":
    main()
