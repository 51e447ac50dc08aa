import subprocess
import sys

import pytest
import spacy
from spacy.cli.train import train
from spacy.tokens import Doc

from spacy_weidc.wobert.in_spacy import write_docs


@pytest.fixture(scope="module")
def trained(root, rows, wobert, tmp_path_factory):
    folder = tmp_path_factory.mktemp("textcat")
    assert write_docs(rows, folder, "utf-8")["train.spacy"] == 8
    overrides = {
        "paths.wobert": wobert,
        "paths.train": str(folder / "train.spacy"),
        "paths.dev": str(folder / "dev.spacy"),
        "training.max_epochs": 31,
        "training.eval_frequency": 30,
        "training.optimizer.learn_rate": 1e-2,
    }
    train(root / "configs" / "wobert" / "textcat.cfg", folder, overrides=overrides)
    return folder / "model-best"


def test_spacy_train_makes_a_classifier_that_a_new_process_loads(trained, sample_texts):
    program = (
        "import sys, spacy; docs = spacy.load(sys.argv[1]).pipe(sys.argv[2:]);"
        "print([round(doc.cats['乙']) for doc in docs])"
    )
    command = [sys.executable, "-c", program, trained, *sample_texts[:8]]
    result = subprocess.run(command, capture_output=True, text=True)
    assert result.stdout == f"{[0, 1] * 4}\n", result.stderr


def test_its_tokens_follow_the_docs_own(trained):
    def pieces(doc):
        data = doc._.trf_data
        strings = [piece for row in data.wordpieces.strings for piece in row]
        return [[strings[int(row)] for row in data.align[t.i].data.ravel()] for t in doc]

    nlp = spacy.load(trained)
    assert pieces(nlp("我们 去。")) == [["我们"], ["去"], ["。"]]
    other = Doc(nlp.vocab, ["我", "们去"], [False, False])
    assert pieces(nlp(other)) == [["我"], ["们", "去"]]
    assert nlp("").cats.keys() == {"甲", "乙"}
