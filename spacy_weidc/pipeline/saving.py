"""Writing trained taggers as spaCy pipelines."""

import configparser
import shutil
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from importlib.metadata import version
from pathlib import Path

import spacy
from spacy.language import Language

from ..errors import ModelError, require
from ..networks.conv import ConvEncoder
from ..runtime.model_files import ONNX_NETWORK, ModelFiles
from ..runtime.pipelines import (
    ENTITY_COMPONENT,
    TOKENIZER,
    find_part,
    load_model_files,
    read_dictionary,
    standards_apart,
    write_dictionary,
)
from ..text.dictionary import Dictionary
from ..training.storage import load_tagger, store_tagger


def save_pipeline(
    model: ModelFiles, standard: str, folder: Path, words: Dictionary | None = None
) -> None:
    """Save a pipeline in place of any at `folder`. Entities follow the embedded tokenizer."""
    tokenizer = {"@tokenizers": "spacy-weidc.Tokenizer.v1"}
    if not model.labels:
        tokenizer["standard"] = standard
    nlp = spacy.blank("zh", config={"nlp": {"tokenizer": tokenizer}})
    if model.labels:
        nlp.add_pipe(ENTITY_COMPONENT).labels = tuple(model.labels)  # type: ignore[attr-defined]
    # Left to itself, `spacy package` would pin this minor version, though later ones work.
    extra = "" if ONNX_NETWORK in model.files else "[train]"
    nlp.meta["requirements"] = [f"zh-weidc{extra}>={version('zh-weidc')}"]
    # Not plain "weidc": a package of that name would overwrite the embedded pipeline.
    nlp.meta["name"] = f"weidc_{standard}" + ("_entities" if model.labels else "")
    _save(nlp, model, folder, words or Dictionary(), {})


def export_pipeline(source: str, folder: Path, *, prune: float = 0) -> None:
    """Copy a pipeline with its small tagger's tables in 8 bits, less the share `prune` of rows."""
    require(0 <= prune < 1, "prune", prune, "from 0 to below 1")
    tokenizer = load_model_files(source)
    with reading_pipeline(source):
        nlp = spacy.load(source)
    has_entities = ENTITY_COMPONENT in nlp.component_names
    model = load_model_files(source, ENTITY_COMPONENT) if has_entities else tokenizer
    names = [] if has_entities else standards_apart(find_part(source))
    apart = {name: _exported(load_model_files(source, standard=name), prune) for name in names}
    _save(nlp, _exported(model, prune), folder, read_dictionary(find_part(source)), apart)


def _exported(model: ModelFiles, prune: float) -> ModelFiles:
    tagger = load_tagger(model)
    if isinstance(tagger.encoder, ConvEncoder):
        tagger.encoder.prune(prune)
    return store_tagger(tagger, eight_bit=True)


@contextmanager
def reading_pipeline(source: str | Path) -> Iterator[None]:
    try:
        yield
    except (ValueError, configparser.Error) as error:
        cause = " ".join(str(error).split())
        raise ModelError(f"spaCy can't read the pipeline {source}: {cause}") from error


def check_replaceable(folder: Path) -> None:
    if folder.exists() and any(folder.iterdir()) and not (folder / "meta.json").is_file():
        raise FileExistsError(f"{folder} holds files but no pipeline; choose another --output")


def _save(
    nlp: Language,
    model: ModelFiles,
    folder: Path,
    words: Dictionary,
    apart: Mapping[str, ModelFiles],
) -> None:
    check_replaceable(folder)
    folder = folder.resolve()
    scratch = folder.with_name(folder.name + ".partial")
    shutil.rmtree(scratch, ignore_errors=True)
    scratch.mkdir(parents=True)
    part_name = ENTITY_COMPONENT if model.labels else TOKENIZER
    # Written directly, since loading the tagger into `nlp` would build BERT a second time.
    nlp.to_disk(scratch, exclude=[part_name])
    model.to_disk(scratch / part_name)
    for standard, own_model in apart.items():
        own_model.to_disk(scratch / part_name / standard)
    write_dictionary(words, scratch / TOKENIZER)
    folder.mkdir(exist_ok=True)
    shutil.rmtree(folder / ENTITY_COMPONENT, ignore_errors=True)
    # Only what a pipeline writes is replaced, so a model card kept beside it stays.
    for part in scratch.iterdir():
        if part.is_dir():
            shutil.rmtree(folder / part.name, ignore_errors=True)
        part.replace(folder / part.name)
    scratch.rmdir()
