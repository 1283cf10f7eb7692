"""Runs a question, an image and tool calling against a real model server. It gives no success rate.

OPENAI_BASE_URL=http://127.0.0.1:8080/v1 python benchmarks/local_model.py openai:NAME
"""

import asyncio
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

sys.path.insert(0, str(Path(__file__).parent.parent / "tests"))

from support.office import Office

import trodden
from trodden.llm.model import NamedModel
from trodden.solvers.advice import Choice

TASK = "Open the invoices"


async def main(name):
    with Office() as office, TemporaryDirectory() as home:
        seen, model = await trodden.observe_async(office.url, TASK, home=home), NamedModel(name)
        question = f"Which link leads towards: {TASK}?\n1. Customers\n2. Invoices\n3. Users"
        choice = await model.ask(Choice, "Choose one option.", question, seen.screenshot)
        print(f"{choice!r}; image taken: {model.sees}; {model.usage!r}")
        ran = await trodden.run_async(
            TASK, office.url, model=name, max_steps=3, home=home, timeout=1800, progress=print
        )
        print(
            f"{ran.status}: {ran.message} {ran.model_calls} calls, {ran.model_tokens} tokens,"
            f" {len(office.writes)} writes"
        )


if __name__ == "__main__":
    asyncio.run(main(sys.argv[1]))
