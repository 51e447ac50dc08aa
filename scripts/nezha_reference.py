"""Write the tests' NEZHA checkpoint and its outputs. Needs transformers 4.40.2, which has NEZHA.

python scripts/nezha_reference.py tests/data/nezha
"""

import sys
from pathlib import Path

import torch
from safetensors.torch import save_file
from transformers import NezhaConfig, NezhaForMaskedLM  # type: ignore[attr-defined]

# Well past the distance of 64 at which positions are clipped.
LENGTH = 150


def main() -> None:
    folder = Path(sys.argv[1])
    torch.manual_seed(0)
    config = NezhaConfig(
        vocab_size=20,
        hidden_size=16,
        num_hidden_layers=2,
        num_attention_heads=2,
        intermediate_size=16,
    )
    model = NezhaForMaskedLM(config).eval().requires_grad_(False)
    for weight in model.parameters():
        weight.normal_(std=0.5)
    inputs = {
        "input_ids": torch.randint(1, config.vocab_size, (2, LENGTH)),
        "token_type_ids": (torch.arange(LENGTH) >= torch.tensor([[100], [30]])).long(),
        "attention_mask": (torch.arange(LENGTH) < torch.tensor([[LENGTH], [70]])).long(),
    }
    outputs = {"states": model.nezha(**inputs).last_hidden_state, "logits": model(**inputs).logits}
    model.save_pretrained(folder)
    save_file(inputs | outputs, folder / "expected.safetensors")


if __name__ == "__main__":
    main()
