"""Following `spacy.require_gpu()` and `spacy.prefer_gpu()`."""

from thinc import compat, util


def spacy_device() -> str:
    """The torch device that spaCy is set to use."""
    return str(util.get_torch_default_device()) if compat.has_torch else "cpu"
