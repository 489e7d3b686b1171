"""Runs `treecall eval` on a real service, which it installs, seeds and starts first.

python -m benchmarks.real SERVICE --out DIR [--settings YAML] [flags of treecall eval]

With --retrieve, a task's pinned tools are left out, so that treecall has to find them.
With --learn, `treecall learn` is run and timed first. Its examples stay in use for DIR.
With --serve, it only writes DIR/treecall.yaml and keeps the service up, for `treecall run` and the console.
"""

import argparse
import json
import signal
import subprocess
import sys
import time
from pathlib import Path

import yaml

from benchmarks.real.stage import SERVICES, staged

TREECALL = sys.executable, "-m", "treecall"


def main():
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("service", choices=SERVICES)
    parser.add_argument("--out", type=Path, required=True)
    parser.add_argument("--settings", type=yaml.safe_load, default={}, help="More keys for the config.")
    parser.add_argument("--retrieve", action="store_true")
    parser.add_argument("--learn", action="store_true")
    parser.add_argument("--writes", default="allow", help="The source's policy for writes.")
    parser.add_argument("--every", type=int, default=1, help="Only every Nth task.")
    parser.add_argument("--serve", action="store_true")
    parser.add_argument("--port", type=int, help="To run beside another copy. The next port is used too.")
    options, flags = parser.parse_known_args()
    out = options.out.absolute()
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # The service is then stopped on the way out.
    with staged(options.service, out, options.port) as stage:
        config = out / "treecall.yaml"
        source = stage.source | {"writes": options.writes}
        config.write_text(json.dumps({"sources": [source], **options.settings}, indent=2))
        if options.serve:
            print(f'Try: treecall run --config {config} "..."\nThe harness is at {stage.harness}', flush=True)
            signal.pause()
        if options.learn:
            started = time.monotonic()
            subprocess.run([*TREECALL, "learn", "--config", config], check=True)
            print(f"Learning took {time.monotonic() - started:.0f} s.", flush=True)
        tasks = yaml.safe_load(stage.suite.read_text())["tasks"][:: options.every]
        if options.retrieve:
            tasks = [task | {"tools": None} for task in tasks]
        (suite := out / "suite.json").write_text(json.dumps({"tasks": tasks}))
        command = [*TREECALL, "eval", suite, "--config", config, "--out", out]
        command += ["--harness", stage.harness, "--model-cache", out / "model-cache.jsonl", *flags]
        sys.exit(subprocess.call(command))


if __name__ == "__main__":
    main()
