"""Writing trained taggers as spaCy pipelines."""

import shutil
from importlib.metadata import version
from pathlib import Path

import spacy
from spacy.language import Language

from ..runtime.model_files import ONNX_NETWORK, ModelFiles
from ..runtime.pipelines import load_model_files
from ..training.storage import load_tagger, store_tagger
from .tokenizer import WeidcTokenizer


def save_pipeline(model: ModelFiles, standard: str, folder: Path) -> None:
    """Save a pipeline of only the tokenizer, in place of any at `folder`."""
    tokenizer = {"@tokenizers": "spacy-weidc.Tokenizer.v1", "standard": standard}
    nlp = spacy.blank("zh", config={"nlp": {"tokenizer": tokenizer}})
    # Left to itself, `spacy package` would pin this minor version, though later ones work.
    extra = "" if ONNX_NETWORK in model.files else "[train]"
    nlp.meta["requirements"] = [f"zh-weidc{extra}>={version('zh-weidc')}"]
    # Not plain "weidc": a package of that name would overwrite the embedded pipeline.
    nlp.meta["name"] = f"weidc_{standard}"
    _save(nlp, model, folder)


def export_pipeline(source: str, folder: Path) -> None:
    """Copy a pipeline with its small tagger's tables rounded to 8 bits."""
    model = store_tagger(load_tagger(load_model_files(source)), eight_bit=True)
    _save(spacy.load(source), model, folder)


def check_replaceable(folder: Path) -> None:
    if folder.exists() and any(folder.iterdir()) and not (folder / "meta.json").is_file():
        raise FileExistsError(f"{folder} holds files but no pipeline; choose another --output")


def _save(nlp: Language, model: ModelFiles, folder: Path) -> None:
    assert isinstance(nlp.tokenizer, WeidcTokenizer)
    nlp.tokenizer.use_model(model)
    check_replaceable(folder)
    folder = folder.resolve()
    scratch = folder.with_name(folder.name + ".partial")
    shutil.rmtree(scratch, ignore_errors=True)
    scratch.mkdir(parents=True)
    nlp.to_disk(scratch)
    folder.mkdir(exist_ok=True)
    # Only what a pipeline writes is replaced, so a model card kept beside it stays.
    for part in scratch.iterdir():
        if part.is_dir():
            shutil.rmtree(folder / part.name, ignore_errors=True)
        part.replace(folder / part.name)
    scratch.rmdir()
