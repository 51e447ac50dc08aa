"""A model with its head for predicting tokens."""

from typing import Any

from torch import Tensor
from torch.nn.functional import cross_entropy
from transformers import AutoModel, AutoModelForMaskedLM

from ..text.tags import NO_TAG
from .loading import PLAIN_BERT, load_model


def load_masked_model(name: str, config: Any) -> Any:
    """Keeps the pooler, which this head doesn't use but a later classifier does."""
    model = load_model(AutoModelForMaskedLM, name, config)
    if config.model_type in PLAIN_BERT:
        model.bert.pooler = load_model(AutoModel, name, config).pooler.requires_grad_(False)
    return model


def token_loss(model: Any, inputs: dict[str, Tensor]) -> Tensor:
    """The mean cross-entropy where `labels` has a token, or 0 if it has none.

    Only those places go through the output layer, which costs as much as four of BERT's layers.
    """
    chosen = inputs["labels"] != NO_TAG
    # Under DistributedDataParallel the model is wrapped.
    output_layer = getattr(model, "module", model).get_output_embeddings()
    with output_layer.register_forward_pre_hook(lambda _, states: states[0][chosen]):
        logits = model(**{key: inputs[key] for key in inputs if key != "labels"}).logits
    total = cross_entropy(logits.float(), inputs["labels"][chosen], reduction="sum")
    return total / max(len(logits), 1)
