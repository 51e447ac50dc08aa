"""Training several models on one task under one budget."""

import json
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import torch

from ...errors import ConfigError, ModelError, require
from ...text.files import replacing
from ..fitting import Run, identify
from ..loading import load_config, load_tokenizer, longest_input, save_model
from .published import PUBLISHED
from .task import Task

FORMAT = 1


def compare(
    task: Task[Any], models: Sequence[str], output: Path, *, restart: bool = False
) -> dict[str, dict[str, Any]]:
    """Train and score each model in a folder of `output`, and return the results by its name.

    A finished model is skipped and a stopped one resumes.
    """
    names = [Path(model).resolve().name for model in models]
    for model, name in zip(models, names, strict=True):
        if names.count(name) > 1:
            raise ConfigError(f"two models are named {name}, so they would share a folder")
        load_config(model, layers=task.fitting.layers)  # A fault shows before the first run.
    return {
        name: _result(task, model, output / name, restart)
        for model, name in zip(models, names, strict=True)
    }


def markdown(results: dict[str, dict[str, Any]], corpus: str) -> str:
    """A column for each model, and the source's two if it has figures for `corpus`."""
    published = PUBLISHED.get(corpus, {})
    header = ["Measure", *(name.replace("|", r"\|") for name in results)]
    rows = [header + ["Published BERT", "Published WoBERT"] * bool(published)]
    rows.append(["---"] * len(rows[0]))
    for measure in next(iter(results.values()))["scores"]:
        values = [result["scores"][measure] for result in results.values()]
        rows.append(
            [measure, *(f"{value:.2f}" for value in (*values, *published.get(measure, ())))]
        )
    for title, key in [("Layers", "layers"), ("Steps", "steps"), ("Tokens a row", "mean_tokens")]:
        rows.append([title, *(f"{result[key]:g}" for result in results.values())])
    return "".join(f"| {' | '.join(row + [''] * (len(rows[0]) - len(row)))} |\n" for row in rows)


def _result(task: Task[Any], name: str, folder: Path, restart: bool) -> dict[str, Any]:
    settings, path = task.fitting, folder / "result.json"
    tokenizer = load_tokenizer(name)
    torch.manual_seed(settings.seed)
    model = task.load_model(name, load_config(name, layers=settings.layers))
    length, longest = settings.max_length, longest_input(model)
    require(length <= (longest or length), "training.max_length", length, f"at most {longest}")
    run_id = identify(model, [settings, task.settings], task.describe())
    if path.exists() and not restart:
        return _finished(path, run_id)

    run = Run(settings, folder / "unfinished", run_id, restart=restart)
    path.unlink(missing_ok=True)
    print(f"Training {name}", file=sys.stderr)
    examples = task.examples(tokenizer)
    result = {
        "format": FORMAT,
        "run": run_id,
        "layers": model.config.num_hidden_layers,
        "mean_tokens": round(sum(len(row["input_ids"]) for row in examples) / len(examples), 1),
        "steps": run.fit_epochs(model, examples, tokenizer.pad_token_id, task.loss),
    }
    if run.is_first:
        save_model(model, tokenizer, folder / "model")
    with run.predicting(model):
        result["scores"] = task.score(model, tokenizer)
    if run.is_first:
        with replacing(path) as scratch:
            scratch.write_text(json.dumps(result, indent=2) + "\n", "utf-8")
    run.finish()
    return result


def _finished(path: Path, run_id: str) -> dict[str, Any]:
    remedy = "discard it with --restart, or choose another --output"
    try:
        result = json.loads(path.read_bytes())
        version, stored_id = int(result["format"]), result["run"]
    except (ValueError, KeyError, TypeError) as error:
        raise ModelError(f"{path} is damaged; {remedy}") from error
    if version > FORMAT:
        raise ModelError(f"{path} has format {version}; upgrade zh-weidc")
    if stored_id != run_id:
        raise ModelError(f"{path} is from a run with another model, settings or data; {remedy}")
    return result
