"""`GRPOTrainer` runs whole, on a tiny model whose words are scripted."""

import json
from importlib.resources import files

import pytest
from rl.notebook_suite import NOTES, notebook_suite, saving
from tokenizers import Tokenizer, decoders, models, pre_tokenizers
from transformers import PreTrainedTokenizerFast, Qwen2Config, Qwen2ForCausalLM
from trl import GRPOConfig, GRPOTrainer

from trodden.core.errors import InputError
from trodden.gym.trl import EnvironmentFactory

END = "<|im_end|>"


def tokenizer_of_bytes():
    alphabet = sorted(pre_tokenizers.ByteLevel.alphabet())
    inner = Tokenizer(models.BPE({letter: at for at, letter in enumerate(alphabet)}, []))
    inner.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
    inner.decoder = decoders.ByteLevel()
    template = files("trl").joinpath("chat_templates/qwen2_5.jinja").read_text()
    return PreTrainedTokenizerFast(
        tokenizer_object=inner, eos_token=END, pad_token="<|pad|>", chat_template=template
    )


def call(action):
    asked = json.dumps({"name": "act", "arguments": {"action": action}})
    return f"<tool_call>\n{asked}\n</tool_call>"


@pytest.mark.parametrize("reward", ["sparse", "seek-judge"])
def test_a_right_and_a_wrong_rollout_get_their_rewards(tmp_path, reward):
    tokenizer, prompts = tokenizer_of_bytes(), []
    calls = ["\n".join(map(call, saving(note))) for note in NOTES[:2]]  # two in one reply
    turns = iter([calls, ["Done."] * 2])

    class Scripted(GRPOTrainer):
        def _generate_single_turn(self, prompt_ids, *rest, **named):
            prompts.append(tokenizer.batch_decode(prompt_ids))
            return [tokenizer.encode(text + END) for text in next(turns)], None, None

    sizes = {"hidden_size": 8, "intermediate_size": 8, "num_hidden_layers": 1}
    heads = {"num_attention_heads": 1, "num_key_value_heads": 1}
    model = Qwen2ForCausalLM(Qwen2Config(vocab_size=len(tokenizer), **sizes, **heads))
    before = model.lm_head.weight.detach().clone()
    config = GRPOConfig(
        tmp_path / "out",
        num_generations=2,
        per_device_train_batch_size=2,
        max_completion_length=2000,
        max_steps=1,
        use_cpu=True,
        bf16=False,
        save_strategy="no",
        report_to="none",
    )
    with EnvironmentFactory(tasks=[0], reward=reward, **notebook_suite(tmp_path)) as factory:
        trainer = Scripted(
            model,
            args=config,
            processing_class=tokenizer,
            train_dataset=factory.dataset(),
            environment_factory=factory,
        )
        trainer.train()
    good, bad = trainer._logs["rewards"]["WebTask"]
    assert (good, bad) == (1, 0) if reward == "sparse" else good > 4 > 0 > bad
    assert prompts[0][0] == prompts[0][1] and 'textbox "Note"' in prompts[0][0]
    assert NOTES[1] in prompts[-1][1] and NOTES[1] not in prompts[-1][0]
    assert not before.equal(model.lm_head.weight)


def test_rollouts_that_would_share_one_app_are_refused(tmp_path):
    with pytest.raises(InputError, match=r"\[instance\]"):
        EnvironmentFactory(notebook_suite(tmp_path)["suite"], sandbox=True)
