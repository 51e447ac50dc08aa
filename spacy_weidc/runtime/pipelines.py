"""Finding a pipeline's tagger without spaCy."""

import importlib.util
from os import PathLike
from pathlib import Path

from ..errors import ModelError
from .model_files import ModelFiles

EMBEDDED = "zh_weidc"
_TOKENIZER = "tokenizer"


def load_model_files(model: str | PathLike[str] = EMBEDDED) -> ModelFiles:
    """Read the tagger of an installed pipeline package or a pipeline folder, in that order."""
    folders = [*_package_folders(model), Path(model)]
    for folder in folders:
        if (folder / _TOKENIZER).is_dir():
            return ModelFiles.from_disk(folder / _TOKENIZER)
    if any(folder.exists() for folder in folders):
        raise ModelError(f"{model} is not a WeiDC pipeline: it has no {_TOKENIZER} folder")
    raise ModelError(f"{model} is neither a folder nor an installed pipeline")


def _package_folders(model: str | PathLike[str]) -> list[Path]:
    is_name = isinstance(model, str) and model.isidentifier()
    spec = importlib.util.find_spec(str(model)) if is_name else None
    if spec is None or spec.origin is None:
        return []
    package = Path(spec.origin).parent
    # `spacy package` nests the data in a folder named after the package and its version.
    return [package, *package.glob(f"{model}-*")]
