"""Chinese word segmentation with WeiDC taggers. Importing this loads neither spaCy nor torch."""

from .errors import ConfigError, CorpusError, ModelError, WeidcError
from .runtime.entities import EntityFinder
from .runtime.segmenter import Segmenter

__all__ = ["ConfigError", "CorpusError", "EntityFinder", "ModelError", "Segmenter", "WeidcError"]
