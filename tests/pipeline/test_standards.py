import pickle

import pytest
import spacy

from spacy_weidc import ConfigError, Segmenter
from spacy_weidc.runtime.model_files import MANIFEST


def load(standard):
    return spacy.load("zh_weidc", config={"nlp.tokenizer.standard": standard})


def documented_cuts(root):
    lines = (root / "docs" / "standards.md").read_text("utf-8").splitlines()
    rows = [line.strip("| ").split(" | ") for line in lines if line.startswith("| `")]
    return {row[0].strip("`"): row[1].split() for row in rows if len(row) == 2}


def test_each_standard_cuts_as_the_docs_show(root):
    cuts = documented_cuts(root)
    assert list(cuts) == ["pku", "msr", "as", "ud", "ud_open"]
    for standard, words in cuts.items():
        assert [token.text for token in load(standard)("".join(words))] == words
        assert Segmenter.load(standard=standard).cut("".join(words)) == words


def test_a_standard_set_later_is_used_and_kept(nlp, tmp_path):
    text = "王小明去了北京大学。"
    expected = Segmenter.load(standard="msr").cut(text)
    assert nlp.tokenizer.cut(text) != expected
    nlp.tokenizer.standard = "msr"
    nlp.to_disk(tmp_path)
    for pipeline in (nlp, spacy.load(tmp_path), pickle.loads(pickle.dumps(nlp))):
        assert [token.text for token in pipeline(text)] == expected
    with pytest.raises(ConfigError, match="pku, msr, as, ud"):
        nlp.tokenizer.standard = "ctb"
    assert nlp.tokenizer.standard == "msr"


def test_a_pipeline_saved_with_the_open_model_holds_no_other_weights(tmp_path):
    load("ud_open").to_disk(tmp_path)
    assert len(list(tmp_path.rglob(MANIFEST))) == 1
    assert spacy.load(tmp_path).tokenizer.segmenter.standards == ("ud_open",)


def test_the_open_model_is_named_where_a_standard_is_refused():
    with pytest.raises(ConfigError, match="ud_open"):
        Segmenter.load(standard="open")
