"""Makes seeded random plans, and checks the API's state against `effects`, and after an undo.

python -m benchmarks.plans.random_plans [--plans 2000] [--first-seed 0]

It stops at the first plan that breaks a rule, and names its seed.
"""

import argparse
import asyncio
from pathlib import Path
from tempfile import TemporaryDirectory

from tests.support.board import Board
from tests.support.random_plans import try_plans
from tests.support.rig import Rig
from tests.support.scripted import ScriptedModel
from tests.support.servers import serving


async def measure(seeds, folder):
    model, api = ScriptedModel(), Board()
    async with serving(model.__call__) as model_url, serving(api.__call__) as api_url:
        counts = await try_plans(Rig(model, api, model_url, api_url, folder), seeds)
    print(f"{len(seeds):,} plans: {dict(sorted(counts.items()))}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--plans", type=int, default=2000)
    parser.add_argument("--first-seed", type=int, default=0)
    options = parser.parse_args()
    with TemporaryDirectory() as scratch:
        asyncio.run(measure(range(options.first_seed, options.first_seed + options.plans), Path(scratch)))
