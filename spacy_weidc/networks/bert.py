"""A BERT encoder with one position a character."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor, nn
from transformers import AutoConfig, AutoModel, AutoTokenizer, PreTrainedModel
from transformers.utils import logging

from ..errors import ConfigError, ModelError, require
from ..text.alphabet import ID_LIMIT, PADDING, Alphabet
from .encoder import Encoder

# bert-base-chinese lacks these, though they are among the commonest marks in Simplified text.
_NEAR_FORMS = {"“": "「", "”": "」", "‘": "『", "’": "』", "—": "─", "…": "⋯", "–": "-"}
_SPECIAL_TOKENS = 2


@dataclass(frozen=True, kw_only=True)
class BertBuilder:
    """Starts from a pretrained model, given by hub name or folder.

    layers: keep only the first so many layers.
    window: the most characters seen at once; longer texts go in overlapping windows.
    dropout: replaces the pretrained model's own rate.
    """

    name: str
    layers: int | None = None
    window: int = 510
    dropout: float | None = None

    def __post_init__(self) -> None:
        require(self.window >= 8, "window", self.window, "at least 8")
        require(0 <= (self.dropout or 0) < 1, "dropout", self.dropout, "from 0 to below 1")

    def __call__(self, texts: Sequence[str]) -> "BertEncoder":
        verbosity = logging.get_verbosity()
        # Otherwise every weight left out on purpose (later layers, pre-training heads) is listed.
        logging.set_verbosity_error()
        try:
            tokenizer = AutoTokenizer.from_pretrained(self.name)
            config = self._configure(AutoConfig.from_pretrained(self.name))
            bert = AutoModel.from_pretrained(
                self.name, config=config, dtype=torch.float32, use_safetensors=True
            )
        except (OSError, ValueError) as error:
            if isinstance(error, ConfigError):
                raise
            raise ModelError(f"can't load the pretrained model {self.name}: {error}") from error
        finally:
            logging.set_verbosity(verbosity)
        pieces = tokenizer.get_vocab()
        near = {char: pieces[form] for char, form in _NEAR_FORMS.items() if form in pieces}
        singles = near | {piece: id_ for piece, id_ in pieces.items() if len(piece) == 1}
        characters = sorted(singles, key=lambda char: (singles[char], char))[: ID_LIMIT - 2]
        encoder = BertEncoder(
            Alphabet.from_characters(characters),
            bert=bert,
            characters=len(characters),
            window=self.window,
            start_id=tokenizer.cls_token_id,
            stop_id=tokenizer.sep_token_id,
        )
        specials = [tokenizer.pad_token_id, tokenizer.unk_token_id]
        encoder.piece_ids.copy_(torch.tensor(specials + [singles[char] for char in characters]))
        return encoder

    def _configure(self, config: Any) -> Any:
        longest = config.max_position_embeddings - _SPECIAL_TOKENS
        require(self.window <= longest, "window", self.window, f"at most {longest}")
        if self.layers is not None:
            depth = config.num_hidden_layers
            require(1 <= self.layers <= depth, "layers", self.layers, f"from 1 to {depth}")
            config.num_hidden_layers = self.layers
        if self.dropout is not None:
            config.hidden_dropout_prob = config.attention_probs_dropout_prob = self.dropout
        return config


class BertEncoder(Encoder):
    kind = "bert"
    #: The pretrained model's id for each of the alphabet's.
    piece_ids: Tensor

    def __init__(
        self,
        alphabet: Alphabet,
        *,
        bert: PreTrainedModel | dict[str, Any],
        characters: int,
        window: int,
        start_id: int,
        stop_id: int,
    ) -> None:
        super().__init__()
        self.bert: Any = (
            AutoModel.from_config(AutoConfig.for_model(**bert)) if isinstance(bert, dict) else bert
        )
        self.bert.pooler = None
        self.alphabet = alphabet
        self.width = self.bert.config.hidden_size
        self.window, self.margin = window, window // 8
        self.start_id, self.stop_id = start_id, stop_id
        self.register_buffer("piece_ids", torch.zeros(characters + 2, dtype=torch.long))
        self.settings = {
            "bert": self.bert.config.to_diff_dict(),
            "characters": characters,
            "window": window,
            "start_id": start_id,
            "stop_id": stop_id,
        }

    def forward(self, ids: Tensor) -> Tensor:
        lengths = (ids != PADDING).sum(dim=1, keepdim=True)
        pieces = self.piece_ids[nn.functional.pad(ids, (1, 1), value=PADDING)]
        pieces[:, 0] = self.start_id
        pieces.scatter_(1, lengths + 1, self.stop_id)
        real = torch.arange(pieces.shape[1], device=ids.device) < lengths + _SPECIAL_TOKENS
        return self.bert(input_ids=pieces, attention_mask=real).last_hidden_state[:, 1:-1]
