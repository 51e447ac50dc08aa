"""From a config to a trained pipeline."""

import json
from collections.abc import Mapping
from dataclasses import asdict
from pathlib import Path
from typing import Any

import torch

from ..errors import ConfigError, CorpusError, require
from ..models.tagger import torch_tagger
from ..text.corpus import Sentence, hold_out, read_words
from ..text.files import files_in
from ..text.labels import read_labels
from ..training.checkpoint import Progress
from ..training.devices import choose_device
from ..training.loop import Trainer, TrainingData
from ..training.settings import TrainingSettings
from ..training.storage import store_tagger
from .config import CorpusSettings, Paths, load_config, read_section, resolve_section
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
    if "standards" in sections.get("model", {}):
        raise ConfigError("model.standards follows from the corpus; set corpus.standard")
    model = resolve_section("model", {**sections.get("model", {}), "standards": [corpus.standard]})
    best, checkpoint = output / "model-best", output / "checkpoint.safetensors"
    check_replaceable(best)

    data = _read_data(paths, corpus)
    torch.manual_seed(settings.seed)
    tagger = torch_tagger(model.initialize(X=data.texts()))

    output.mkdir(parents=True, exist_ok=True)
    if restart:
        checkpoint.unlink(missing_ok=True)

    def save_best(_: object) -> None:
        save_pipeline(store_tagger(tagger), corpus.standard, best)
        sections.to_disk(best / "training.cfg")

    progress = Trainer(tagger, data, loss, settings).run(
        checkpoint=checkpoint,
        on_best=save_best,
        recipe=json.dumps([sections["model"], loss_section], sort_keys=True),
    )
    history = {key: asdict(progress)[key] for key in ("best_epoch", "epochs")}
    (output / "history.json").write_text(json.dumps(history, indent=2) + "\n", encoding="utf-8")
    return progress


def _read_data(paths: Paths, corpus: CorpusSettings) -> TrainingData:
    if not paths.train:
        raise ConfigError("paths.train is not set; pass --paths.train FILE")
    gold = read_words(Path(paths.train), corpus.encoding)
    if paths.dev:
        dev = read_words(Path(paths.dev), corpus.encoding)
    else:
        gold, dev = hold_out(gold, corpus.dev_share)
    labelled = []
    if paths.labelled:
        files = files_in([Path(paths.labelled)], ["*.jsonl", "*.jsonl.xz"])
        labelled = [sentence for file in files for sentence in read_labels(file, corpus.standard)]
        if not labelled:
            raise CorpusError(f"{paths.labelled} holds no labelled text")
    return TrainingData(
        standard=corpus.standard,
        gold=[Sentence.from_words(words) for words in gold],
        dev=[Sentence.from_words(words) for words in dev],
        labelled=labelled,
    )
