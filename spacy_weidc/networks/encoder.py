"""What the tagger needs from an encoder."""

from collections.abc import Callable, Sequence
from typing import Any

from torch import nn

from ..text.alphabet import Alphabet


class Encoder(nn.Module):
    """Maps ids, `(batch, length)` and padded on the right, to `(batch, length, width)`."""

    kind: str
    alphabet: Alphabet
    width: int
    #: The most characters it takes at once, and the context to give each side of a cut.
    window: int
    margin: int
    #: On a CPU, a batch is learned in parts of at most this many padded characters.
    cpu_training_chars: int | None = None
    #: JSON values that, with the alphabet, rebuild the module before its weights are loaded.
    settings: dict[str, Any]

    def table_parameters(self) -> list[nn.Parameter]:
        """Look-up tables whose rows are seldom hit, and so want their own learning rate."""
        return []

    def ngram_embeddings(self) -> list[nn.Embedding]:
        """Those of the tables that are so large that a batch touches few of their rows."""
        return []


#: Makes an untrained encoder from the texts that it will learn from.
EncoderBuilder = Callable[[Sequence[str]], Encoder]
