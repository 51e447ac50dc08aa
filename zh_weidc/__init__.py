"""The embedded pipeline. MODEL_CARD.md says what its weights learned from, and on what terms."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from spacy.language import Language


def load(**overrides: Any) -> "Language":
    from spacy.util import load_model_from_path

    return load_model_from_path(Path(__file__).parent, **overrides)
