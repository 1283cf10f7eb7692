"""Runs the client, the reply's schema and the image path against a real model server. It gives no
success rate.

OPENAI_BASE_URL=http://127.0.0.1:8080/v1 python benchmarks/local_model.py openai:NAME
"""

import asyncio
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

sys.path.insert(0, str(Path(__file__).parent.parent / "tests"))

from support.office import Office

import trodden
from trodden.llm.model import NamedModel
from trodden.solvers.agent.solver import INSTRUCTIONS

TASK = "Open the invoices"


async def main(name):
    with Office() as office, TemporaryDirectory() as home:
        seen, adviser, began = (
            await trodden.observe_async(office.url, TASK, home=home),
            NamedModel(name),
            time.monotonic(),
        )
        print(
            repr(
                await adviser.decide(
                    INSTRUCTIONS, f'Task: "{TASK}"\nPage: {seen.text}', seen.screenshot
                )
            )
        )
        print(
            f"image taken: {adviser.sees}; {adviser.calls} calls, {adviser.tokens} tokens,"
            f" {time.monotonic() - began:.0f} s"
        )
        print(
            "choice:",
            await adviser.choose(
                f"Which link leads towards: {TASK}?", ["Customers", "Invoices", "Users"]
            ),
        )
        ran = await trodden.run_async(
            TASK, office.url, tier="agent", model=name, max_steps=3, home=home, timeout=900
        )
        print(
            f"{ran.status}: {ran.message} {ran.model_calls} calls, {ran.model_tokens} tokens,"
            f" {len(office.writes)} writes"
        )


if __name__ == "__main__":
    asyncio.run(main(sys.argv[1]))
