"""A pretrained model of BERT's family, with its tokenizer."""

from collections.abc import Callable
from typing import Any, NamedTuple

import torch
from transformers import AutoConfig, AutoModel, AutoTokenizer


class Pretrained(NamedTuple):
    tokenizer: Any
    model: Any
    vocab_file: bytes | None = None
    #: Whether spacy-transformers loaded it, and so is there to serialize it.
    is_from_spacy: bool = False


#: Takes a hub name or folder, and changes to the model's config.
Loader = Callable[[str, dict[str, Any]], Pretrained]


class BareModel:
    """`AutoModel` in float32, from safetensors only, and without the pooler that no tag needs."""

    @staticmethod
    def from_pretrained(name: str, config: Any) -> Any:
        return _without_pooler(
            AutoModel.from_pretrained(
                name, config=config, dtype=torch.float32, use_safetensors=True
            )
        )

    @staticmethod
    def from_config(config: Any, **_: Any) -> Any:
        return _without_pooler(
            AutoModel.from_config(config, dtype=torch.float32, trust_remote_code=False)
        )


def load_without_spacy(name: str, changes: dict[str, Any]) -> Pretrained:
    config = AutoConfig.from_pretrained(name, **changes)
    return Pretrained(AutoTokenizer.from_pretrained(name), BareModel.from_pretrained(name, config))


def _without_pooler(model: Any) -> Any:
    if getattr(model, "pooler", None) is not None:
        model.pooler = None
    return model
