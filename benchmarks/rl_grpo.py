"""A few steps of GRPO on a suite, with a small open model on the CPU. See rl_methods.md.

python benchmarks/rl_grpo.py SUITE SITE_FILE [MODEL]

It shows that the loop is wired, and no gain. The model first imitates a few reference runs, as one
of this size would otherwise never call the tool. Then come the steps, on the suite's training
split, and a test on the templates that are held out.
"""

import json
import re
import sys
from importlib.resources import files
from tempfile import TemporaryDirectory

import torch
from transformers import AutoModelForCausalLM, AutoTokenizer
from trl import GRPOConfig, GRPOTrainer

from trodden.gym.trl import EnvironmentFactory
from trodden.solvers.search.reward.reference import ReferenceGoals

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
STEPS, GROUP, TURNS, TESTS = 4, 2, 2, 4
WARM_UP, TRAINED_LAYERS = 10, 4


def small_model(name):
    """Its own chat template has no tools, and Qwen 2.5's has the same markers."""
    tokenizer, model = (
        AutoTokenizer.from_pretrained(name),
        AutoModelForCausalLM.from_pretrained(name, dtype=torch.float32),
    )
    tokenizer.chat_template = files("trl").joinpath("chat_templates/qwen2_5.jinja").read_text()
    model.requires_grad_(False)
    model.model.layers[-TRAINED_LAYERS:].requires_grad_(True)
    return tokenizer, model


def first_control(env, text):
    """The number of the control with which the reference begins, if the text shows it."""
    goals = ReferenceGoals(env.demonstration()).on(env.episode.tab.page)
    target = next((goal.target for goal in goals if goal.target), None)
    found = target and re.search(rf'\[(\d+)\] link "{re.escape(target.name)}"', text)
    return found and found[1]


def first_steps(factory, tokenizer):
    """For some tasks: the prompt, and a call that clicks the reference's first link."""
    task, rows = factory(), factory.dataset().shuffle(seed=0)
    for row in rows.select(range(min(WARM_UP, len(rows)))):
        page = task.reset(**row)
        if number := first_control(task.rollout.env, page):
            messages = [{"role": "user", "content": row["prompt"][0]["content"] + page}]
            prompt = tokenizer.apply_chat_template(
                messages, tools=[task.act], add_generation_prompt=True, tokenize=False
            )
            call = json.dumps({"name": "act", "arguments": {"action": f"click [{number}]"}})
            yield prompt, f"<tool_call>\n{call}\n</tool_call>{tokenizer.eos_token}"


def warm_up(model, tokenizer, examples):
    optimizer = torch.optim.AdamW([part for part in model.parameters() if part.requires_grad], 1e-3)
    for prompt, reply in examples:
        asked, said = tokenizer.encode(prompt), tokenizer.encode(reply)
        logits = model(torch.tensor([asked + said[:-1]]), logits_to_keep=len(said)).logits[0]
        loss = torch.nn.functional.cross_entropy(logits, torch.tensor(said))
        loss.backward()
        optimizer.step()
        optimizer.zero_grad()
        print(f"Imitation: loss {loss.item():.2f}", flush=True)


def main(suite, site, name=MODEL):
    tokenizer, model = small_model(name)
    options = {"site": site, "sandbox": True, "reward": "seek-judge", "budget": 1000}
    with (
        TemporaryDirectory() as out,
        EnvironmentFactory(suite, split="train", **options) as factory,
    ):
        warm_up(model, tokenizer, list(first_steps(factory, tokenizer)))
        factory.close()
        config = GRPOConfig(
            out,
            max_steps=STEPS,
            num_generations=GROUP,
            num_generations_eval=1,
            per_device_train_batch_size=GROUP,
            per_device_eval_batch_size=2,
            max_tool_calling_iterations=TURNS,
            max_completion_length=600,
            generation_kwargs={"max_new_tokens": 40},
            temperature=0.7,
            reward_weights=[0.0],
            learning_rate=1e-5,
            gradient_checkpointing=False,
            use_cpu=True,
            bf16=False,
            logging_steps=1,
            save_strategy="no",
            report_to="none",
        )
        trainer = GRPOTrainer(
            model,
            successes,
            args=config,
            processing_class=tokenizer,
            train_dataset=factory.dataset(),
            environment_factory=factory,
        )
        trainer.train()
        unseen = EnvironmentFactory(suite, split="test", **options).dataset().shuffle(seed=0)
        print(trainer.evaluate(unseen.select(range(TESTS))))


def successes(environments, **_):
    """Logged beside the shaped reward, with no weight."""
    return [float(task.is_success) for task in environments]


if __name__ == "__main__":
    main(*sys.argv[1:])
