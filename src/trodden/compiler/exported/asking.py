"""A question to the model that TRODDEN_MODEL names."""

import os
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

from trodden.compiler.exported.running import _SECRETS
from trodden.core.prompts import DATA, quoted


@dataclass
class _Reading:
    """What the text says. The answer is the value alone."""

    answer: str


def ask(text: str, question: str) -> str:
    prompt = f"{question}\nText: {quoted(text)}"
    for secret in _SECRETS:
        prompt = prompt.replace(quoted(secret)[1:-1], "••••").replace(secret, "••••")
    if not (model := os.environ.get("TRODDEN_MODEL")):
        raise RuntimeError(f"Set TRODDEN_MODEL to a model, which is to answer: {prompt}")
    if model.startswith("openai:") and os.environ.get("OPENAI_BASE_URL"):
        model = model.replace("openai", "openai-chat", 1)  # the API that other servers have
    from pydantic_ai import Agent

    agent = Agent(model, output_type=_Reading, instructions=f"Answer from the text. {DATA}")
    with ThreadPoolExecutor(1) as thread:  # Playwright has this thread's event loop
        return thread.submit(agent.run_sync, prompt).result().output.answer
