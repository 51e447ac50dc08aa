"""NEZHA (Wei et al., 2019): BERT with sinusoidal relative positions, and so no longest input."""

from typing import Any

import torch
import transformers
from torch import Tensor, nn
from transformers import BertConfig, Cache
from transformers.conversion_mapping import register_checkpoint_conversion_mapping
from transformers.core_model_loading import WeightRenaming
from transformers.models.bert.modeling_bert import BertSelfAttention

from .unilm import BertUniLM


class NezhaConfig(BertConfig):
    model_type = "nezha"

    #: Tokens further apart count as this far apart.
    max_relative_position: int = 64


def sinusoids(count: int, width: int, device: torch.device) -> Tensor:
    """`(count, width)`: the Transformer's position vectors, sines and cosines in turn."""
    rates = 10_000 ** (-torch.arange(0, width, 2, device=device) / width)
    angles = torch.outer(torch.arange(count, device=device, dtype=rates.dtype), rates)
    return torch.stack([angles.sin(), angles.cos()], dim=-1).flatten(1)[:, :width]


class RelativeAttention(BertSelfAttention):
    """Adds the vector for the distance between query and key to both the key and the value.

    There are few distances, so their products are taken once and looked up for each pair.
    """

    def forward(
        self,
        hidden_states: Tensor,
        attention_mask: Tensor | None = None,
        cache: Cache | None = None,
        **_: Any,
    ) -> tuple[Tensor, Tensor]:
        heads = (self.num_attention_heads, self.attention_head_size)
        # Each is (batch, heads, length, width).
        query, key, value = (
            project(hidden_states).unflatten(-1, heads).transpose(1, 2)
            for project in (self.query, self.key, self.value)
        )
        if cache is not None:
            key, value = cache.update(key, value, self.layer_idx)
        farthest = self.config.max_relative_position
        vectors = sinusoids(2 * farthest + 1, heads[1], query.device).to(query.dtype)
        places = torch.arange(key.shape[2], device=query.device)
        distances = (places - places[-query.shape[2] :, None]).clamp(-farthest, farthest) + farthest
        distances = distances.expand(*query.shape[:2], -1, -1)

        by_distance = query @ vectors.T
        scores = (query @ key.mT + by_distance.gather(-1, distances)) * self.scaling
        if attention_mask is not None:
            scores = scores + attention_mask
        weights = self.dropout(scores.softmax(dim=-1, dtype=torch.float32))
        shares = weights.new_zeros(by_distance.shape).scatter_add(-1, distances, weights)
        context = weights.to(value.dtype) @ value + shares.to(value.dtype) @ vectors
        return context.transpose(1, 2).flatten(2), weights


class _Embeddings(nn.Module):
    """BERT's, without positions. The names are those of the checkpoints."""

    def __init__(self, config: NezhaConfig) -> None:
        super().__init__()
        width = config.hidden_size
        self.word_embeddings = nn.Embedding(config.vocab_size, width, config.pad_token_id)
        self.token_type_embeddings = nn.Embedding(config.type_vocab_size, width)
        self.LayerNorm = nn.LayerNorm(width, eps=config.layer_norm_eps)
        self.dropout = nn.Dropout(config.hidden_dropout_prob)

    def forward(
        self,
        input_ids: Tensor | None,
        token_type_ids: Tensor | None,
        inputs_embeds: Tensor | None,
        **_: Any,
    ) -> Tensor:
        words = self.word_embeddings(input_ids) if inputs_embeds is None else inputs_embeds
        types = self.token_type_embeddings.weight[0 if token_type_ids is None else token_type_ids]
        return self.dropout(self.LayerNorm(words + types))


class _Nezha(transformers.BertPreTrainedModel):
    """Turns one of BERT's classes into NEZHA's, once it has built its layers."""

    config: NezhaConfig
    config_class = NezhaConfig
    _supports_sdpa = _supports_flash_attn = _supports_flex_attn = False
    _keys_to_ignore_on_load_unexpected = ["position_embeddings", "positions_encoding"]  # noqa: RUF012

    def post_init(self) -> None:
        body: Any = self.base_model
        body.embeddings = _Embeddings(self.config)
        for index, layer in enumerate(body.encoder.layer):
            layer.attention.self = RelativeAttention(self.config, layer_idx=index)
        super().post_init()


class NezhaModel(_Nezha, transformers.BertModel):
    pass


class NezhaForMaskedLM(_Nezha, transformers.BertForMaskedLM):
    pass


class NezhaForSequenceClassification(_Nezha, transformers.BertForSequenceClassification):
    pass


class NezhaForTokenClassification(_Nezha, transformers.BertForTokenClassification):
    pass


class NezhaUniLM(_Nezha, BertUniLM):
    pass


transformers.AutoConfig.register("nezha", NezhaConfig, exist_ok=True)
for _auto, _model in [
    (transformers.AutoModel, NezhaModel),
    (transformers.AutoModelForMaskedLM, NezhaForMaskedLM),
    (transformers.AutoModelForSequenceClassification, NezhaForSequenceClassification),
    (transformers.AutoModelForTokenClassification, NezhaForTokenClassification),
]:
    _auto.register(NezhaConfig, _model, exist_ok=True)
# transformers 4 saved the encoder as "nezha", and NEZHA's authors as "bert".
register_checkpoint_conversion_mapping(
    "nezha", [WeightRenaming(r"^nezha\.", "bert.")], overwrite=True
)
