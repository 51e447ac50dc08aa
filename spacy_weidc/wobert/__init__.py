"""WoBERT (Su, 2020): BERT with words for tokens.

Importing this lets transformers' `Auto` classes load its tokenizer and NEZHA.
"""

from ..errors import needing_train_extra

with needing_train_extra("WoBERT"):
    from .nezha import NezhaConfig, NezhaModel
    from .titling import TitleWriter
    from .tokenizer import WoBertTokenizer

__all__ = ["NezhaConfig", "NezhaModel", "TitleWriter", "WoBertTokenizer"]
