import numpy as np
import pytest
import torch
from transformers import AutoModel, AutoTokenizer

from spacy_weidc import ConfigError, ModelError
from spacy_weidc.networks.bert import BertBuilder
from spacy_weidc.networks.conv import ConvBuilder
from spacy_weidc.networks.tagger import Tagger
from spacy_weidc.text.alphabet import UNKNOWN


def test_bert_matches_transformers_on_plain_characters(tiny_bert):
    tagger = Tagger(BertBuilder(name=tiny_bert)([]), ["pku"]).eval()
    inputs = AutoTokenizer.from_pretrained(tiny_bert)("我们看书", return_tensors="pt")
    expected = AutoModel.from_pretrained(tiny_bert)(**inputs).last_hidden_state[0, 1:-1]
    vectors = tagger.encoder(tagger.encode(["我们看书", "学生们正在教室里"]))
    torch.testing.assert_close(vectors[0, :4], expected, atol=1e-5, rtol=0)


def test_bert_keeps_its_first_layers(tiny_bert):
    whole, cut = BertBuilder(name=tiny_bert)([]), BertBuilder(name=tiny_bert, layers=1)([])
    (layer,) = cut.bert.encoder.layer
    torch.testing.assert_close(layer.state_dict(), whole.bert.encoder.layer[0].state_dict())


def test_bert_knows_curly_quotes_and_capitals(tiny_bert):
    encoder = BertBuilder(name=tiny_bert)([])
    ids, near_ids = encoder.alphabet.encode("“Ａ”"), encoder.alphabet.encode("「a」")
    assert ids.min() > UNKNOWN
    assert encoder.piece_ids[ids].tolist() == encoder.piece_ids[near_ids].tolist()


def test_bert_faults(tiny_bert, tmp_path):
    with pytest.raises(ConfigError, match="layers must be from 1 to 2, not 3"):
        BertBuilder(name=tiny_bert, layers=3)([])
    with pytest.raises(ModelError, match="can't load the pretrained model"):
        BertBuilder(name=str(tmp_path))([])


@pytest.mark.parametrize("kind", ["bert", "conv"])
def test_long_texts_score_the_same_alone_and_in_a_batch(kind, tiny_bert, sample_texts):
    builder = BertBuilder(name=tiny_bert, window=16) if kind == "bert" else ConvBuilder()
    tagger = Tagger(builder(sample_texts), ["pku", "msr"])
    texts = ["".join(sample_texts)[:length] for length in (0, 1, 15, 16, 17, 29, 300)]
    for text, scores in zip(texts, tagger.score_ends(texts)["msr"], strict=True):
        assert len(scores) == len(text)
        np.testing.assert_allclose(scores, tagger.score_ends([text])["msr"][0], atol=1e-4)


def test_conv_windows_are_seamless(sample_texts):
    tagger = Tagger(ConvBuilder(ngram_rows=[99, 99, 99])(sample_texts), ["pku"]).eval()
    (whole,) = tagger.tag(["".join(sample_texts)])
    tagger.encoder.window = 20
    torch.testing.assert_close(tagger.tag(["".join(sample_texts)])[0], whole)


def test_only_the_commonest_ngrams_own_a_row():
    encoder = ConvBuilder(ngram_rows=[1])(["甲乙丙", "甲乙丁", "甲乙丙丁"]).eval()
    (table,) = encoder.tables
    vectors = table(torch.from_numpy(encoder.alphabet.encode("甲乙丙")))
    torch.testing.assert_close(vectors, table.vectors.weight[[1, 0, 0]])
