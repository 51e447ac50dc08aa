import pickle

import pytest
import spacy
from hypothesis import given
from hypothesis import strategies as st
from spacy.cli.init_config import init_config
from spacy.cli.train import train as spacy_train
from spacy.tokens import DocBin
from spacy.training import Example
from spacy.util import get_words_and_spaces

from spacy_weidc import ConfigError, Segmenter, WeidcError

TEXTS = st.text(st.sampled_from("我们喜欢大自然。a1 \n\t\u3000") | st.characters(codec="utf-8"))
TOKENIZER = {"@tokenizers": "spacy-weidc.Tokenizer.v1"}


def tokens(docs):
    return [[token.text_with_ws for token in doc] for doc in docs]


def test_it_is_a_chinese_pipeline(nlp):
    doc = nlp("我喜欢大自然。")
    assert [token.text for token in doc] == ["我", "喜欢", "大自然", "。"]
    assert (nlp.lang, doc.lang_, doc[-1].is_punct) == ("zh", "zh", True)


@given(st.lists(TEXTS, max_size=5))
def test_text_is_kept_with_spacys_white_space_convention(shared_nlp, texts):
    docs = list(shared_nlp.pipe(texts))
    assert [doc.text for doc in docs] == texts
    assert tokens(docs) == tokens(map(shared_nlp, texts))
    for text, doc in zip(texts, docs, strict=True):
        words, spaces = get_words_and_spaces(shared_nlp.tokenizer.cut(text), text)
        assert [(token.text, bool(token.whitespace_)) for token in doc] == list(
            zip(words, spaces, strict=True)
        )


def test_a_lone_surrogate_is_named(nlp):
    with pytest.raises(WeidcError, match=r"U\+DC80, at index 2"):
        nlp("你好\udc80")


def test_an_unknown_standard_fails_on_loading():
    with pytest.raises(ConfigError, match="not 'ctb'"):
        spacy.load("zh_weidc", config={"nlp.tokenizer.standard": "ctb"})


def via_disk(nlp, tmp_path):
    nlp.to_disk(tmp_path / "saved")
    return spacy.load(tmp_path / "saved")


def via_bytes(nlp, tmp_path):
    return spacy.lang.zh.Chinese.from_config(nlp.config).from_bytes(nlp.to_bytes())


def via_pickle(nlp, tmp_path):
    return pickle.loads(pickle.dumps(nlp))


@pytest.mark.parametrize("restore", [via_disk, via_bytes, via_pickle])
@pytest.mark.parametrize("pipeline", ["small_pipeline", "bert_pipeline"])
def test_a_restored_pipeline_keeps_its_own_tagger(
    request, pipeline, restore, tmp_path, sample_texts
):
    nlp = spacy.load(request.getfixturevalue(pipeline))
    expected = tokens(nlp.pipe(sample_texts))
    restored = restore(nlp, tmp_path)
    restored.initialize()
    assert restored.tokenizer.segmenter.model == nlp.tokenizer.segmenter.model
    assert tokens(restored.pipe(sample_texts)) == expected


@pytest.mark.parametrize("restore", [via_disk, via_bytes, via_pickle])
def test_the_embedded_pipeline_is_restored(nlp, restore, tmp_path, sample_texts):
    assert tokens(restore(nlp, tmp_path).pipe(sample_texts)) == tokens(nlp.pipe(sample_texts))


@pytest.mark.parametrize("language", ["zh", "xx"])
def test_a_blank_pipeline_gets_the_embedded_tagger(language):
    nlp = spacy.blank(language, config={"nlp": {"tokenizer": TOKENIZER}})
    assert tokens(nlp.pipe(["我喜欢大自然。"])) == [["我", "喜欢", "大自然", "。"]]


def test_evaluate_scores_the_tokens(nlp):
    example = Example.from_dict(
        nlp.make_doc("我喜欢大自然。"), {"words": ["我", "喜欢大自然", "。"], "spaces": [False] * 3}
    )
    scores = nlp.evaluate([example])
    assert (scores["token_p"], scores["token_r"]) == (2 / 4, 2 / 3)


def test_components_can_be_sourced_from_a_stock_pipeline(nlp):
    stock = spacy.blank("zh")
    stock.add_pipe("sentencizer")
    nlp.add_pipe("sentencizer", source=stock)
    (doc,) = nlp.pipe(["下雨了。回家吧！"])
    assert [sentence.text for sentence in doc.sents] == ["下雨了。", "回家吧！"]


def test_a_config_can_copy_a_trained_tagger(small_pipeline):
    copy = {"@callbacks": "spacy.copy_from_base_model.v1", "tokenizer": str(small_pipeline)}
    config = {"nlp": {"tokenizer": TOKENIZER}, "initialize": {"before_init": copy}}
    nlp = spacy.blank("zh", config=config)
    nlp.initialize()
    assert nlp.tokenizer.segmenter.model == Segmenter.load(small_pipeline).model


def test_stock_spacy_train_trains_a_component_after_it(nlp, sample_texts, tmp_path):
    docs = list(nlp.pipe(sample_texts))
    for doc in docs:
        doc.cats = {"done": float("了" in doc.text), "other": float("了" not in doc.text)}
    DocBin(docs=docs).to_disk(tmp_path / "docs.spacy")
    config = init_config(lang="zh", pipeline=["textcat"])
    config["nlp"]["tokenizer"] = TOKENIZER
    config.to_disk(tmp_path / "config.cfg")
    path = str(tmp_path / "docs.spacy")
    overrides = {"paths.train": path, "paths.dev": path, "training.max_steps": 200}
    spacy_train(tmp_path / "config.cfg", tmp_path / "output", overrides=overrides)

    trained = spacy.load(tmp_path / "output" / "model-best")
    assert trained.meta["performance"]["cats_score"] > 0.9
    assert tokens(trained.pipe(sample_texts)) == tokens(docs)
    assert Segmenter.load(tmp_path / "output" / "model-best").model == nlp.tokenizer.segmenter.model
