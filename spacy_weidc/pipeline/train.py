"""From a config to a trained pipeline."""

import json
import sys
from collections.abc import Callable, Mapping
from dataclasses import asdict, replace
from functools import partial
from pathlib import Path
from typing import Any

import torch

from ..errors import ConfigError, require
from ..models.tagger import torch_tagger
from ..networks.conv import ConvEncoder
from ..networks.tagger import Tagger
from ..runtime.model_files import ModelFiles
from ..runtime.pipelines import (
    ENTITY_COMPONENT,
    TOKENIZER,
    find_part,
    folder_for,
    read_dictionary,
    standards_apart,
)
from ..text.dictionary import Dictionary
from ..training.checkpoint import Progress, identify_run, stored_run_id
from ..training.continuing import continue_from
from ..training.data import TrainingData
from ..training.devices import choose_device
from ..training.loop import Trainer
from ..training.processes import join_processes
from ..training.settings import TrainingSettings
from ..training.storage import load_tagger, store_tagger
from .config import load_config, read_section, resolve_section
from .corpora import CorpusSettings, Paths, read_data, standards_of
from .saving import check_replaceable, save_pipeline

_SECTIONS = ("paths", "corpus", "model", "training", "vars")


def train(
    config: str | Path,
    output: Path,
    *,
    overrides: Mapping[str, Any] | None = None,
    restart: bool = False,
) -> Progress:
    """Train the tagger that `config` describes, and keep its best epoch as `output/model-best`.

    An unfinished run in `output` is resumed, unless `restart` is set.
    """
    sections = load_config(config, overrides or {})
    for name in sections:
        require(name in _SECTIONS, "a section", name, f"one of {', '.join(_SECTIONS)}")
    paths = read_section(Paths, "paths", sections.get("paths", {}))
    corpus = read_section(CorpusSettings, "corpus", sections.get("corpus", {}))
    training = dict(sections.get("training", {}))
    loss_section = training.pop("loss", None)
    settings = read_section(TrainingSettings, "training", training)
    choose_device(settings.device)
    loss = resolve_section("training.loss", loss_section)
    best = output / "model-best"
    check_replaceable(best)

    data = read_data(paths, corpus)
    standards = standards_of(paths, corpus)
    labels = data.entity_labels()
    recipe, teacher, words = [sections.get("model"), loss_section], None, Dictionary()
    if paths.teacher:
        teacher_files = _trained_files(paths.teacher, corpus, standards)
        recipe.append(teacher_files.manifest()["checksum"])
        teacher = load_tagger(teacher_files)
    if paths.start:
        if "model" in sections:
            raise ConfigError("paths.start decides the model, so leave [model] out")
        start_files = _trained_files(paths.start, corpus, standards)
        recipe.append(start_files.manifest()["checksum"])
        words = read_dictionary(find_part(paths.start))
        for name in standards:
            if name not in start_files.standards:
                first = start_files.standards[0]
                print(f"{paths.start} lacks {name}, which starts from {first}", file=sys.stderr)
        if teacher and paths.teacher == paths.start:
            teacher = continue_from(teacher, standards, labels, [])
        torch.manual_seed(settings.seed)
        texts = data.texts() if settings.add_ngrams else []
        tagger = continue_from(load_tagger(start_files), standards, labels, texts)
    else:
        tagger = _new_tagger(sections.get("model", {}), standards, data, settings.seed)
        if isinstance(tagger.encoder, ConvEncoder):
            recipe += tagger.encoder.digests_of_facts()
    checkpoint, described = output / "checkpoint.safetensors", json.dumps(recipe, sort_keys=True)
    if checkpoint.exists() and not restart and not settings.bias_correction:
        identify = partial(identify_run, standards=standards, recipe=described, data=data)
        settings = _as_begun(settings, stored_run_id(checkpoint), identify)
        for key in ("bias_correction", "max_length", "min_teacher_steps"):
            sections["training"][key] = getattr(settings, key)

    def save_best(_: object) -> None:
        save_pipeline(store_tagger(tagger), corpus.standard, best, words)
        sections.to_disk(best / "training.cfg")

    with join_processes(settings.device) as processes:
        trainer = Trainer(tagger, data, loss, settings, fixed_teacher=teacher, processes=processes)
        output.mkdir(parents=True, exist_ok=True)
        progress = trainer.run(
            checkpoint=checkpoint,
            on_best=save_best,
            recipe=described,
            restart=restart,
        )
        if processes.is_first:
            history = {key: asdict(progress)[key] for key in ("best_epoch", "epochs")}
            (output / "history.json").write_text(json.dumps(history, indent=2) + "\n", "utf-8")
    return progress


def _as_begun(
    settings: TrainingSettings, run_id: str | None, identify: Callable[[TrainingSettings], str]
) -> TrainingSettings:
    """A run begun under the first release's configs for the paper keeps their settings."""
    for length in (settings.max_length, 510):
        earlier = replace(settings, bias_correction=True, max_length=length, min_teacher_steps=0)
        if identify(earlier) == run_id:
            print(f"This run began with bias correction and max_length {length}", file=sys.stderr)
            return earlier
    return settings


def _trained_files(pipeline: str, corpus: CorpusSettings, standards: list[str]) -> ModelFiles:
    folder = find_part(pipeline, ENTITY_COMPONENT if corpus.task == "entities" else TOKENIZER)
    for name in set(standards[1:]) & set(standards_apart(folder)):
        raise ConfigError(f"{name} is a separate tagger in {pipeline}; make it corpus.standard")
    return ModelFiles.from_disk(folder_for(folder, corpus.standard))


def _new_tagger(
    section: Mapping[str, Any], standards: list[str], data: TrainingData, seed: int
) -> Tagger:
    for key in ("standards", "labels"):
        if key in section:
            raise ConfigError(f"model.{key} follows from the corpus; leave it out")
    from_corpus = {"standards": standards}
    if labels := data.entity_labels():
        from_corpus["labels"] = labels
    model = resolve_section("model", {**section, **from_corpus})
    torch.manual_seed(seed)
    return torch_tagger(model.initialize(X=data.texts()))
