import pytest
import torch
from transformers import BertConfig

from spacy_weidc.wobert import NezhaConfig
from spacy_weidc.wobert.nezha import NezhaUniLM
from spacy_weidc.wobert.unilm import BertUniLM

SOURCE, LENGTH = 5, 10


@pytest.fixture(params=[(BertUniLM, BertConfig), (NezhaUniLM, NezhaConfig)], ids=["bert", "nezha"])
def model(request):
    model_class, config_class = request.param
    sizes = {"hidden_size": 16, "num_hidden_layers": 2, "num_attention_heads": 2}
    torch.manual_seed(0)
    config = config_class(vocab_size=30, initializer_range=0.4, is_decoder=True, **sizes)
    return model_class(config).double().eval()


def test_no_target_token_sees_a_later_one(model):
    ids = torch.arange(1, LENGTH + 1)[None]
    types = (torch.arange(LENGTH) >= SOURCE).long()[None]
    logits = model(ids, token_type_ids=types).logits[0]
    for place in range(LENGTH):
        changed = ids.index_fill(1, torch.tensor(place), 29)
        moved = (model(changed, token_type_ids=types).logits[0] != logits).any(dim=-1)
        assert moved.tolist() == [place < SOURCE or other >= place for other in range(LENGTH)]


@pytest.mark.parametrize("beams", [1, 2, 3])
def test_the_cache_and_padding_change_no_probability(model, beams):
    ids = torch.tensor([[3, 4, 5, 6, 7], [0, 0, 8, 9, 10]])
    fed = []
    hook = model.bert.embeddings.register_forward_hook(lambda *call: fed.append(call[2].shape[1]))
    written = model.generate(
        ids,
        attention_mask=(ids > 0).long(),
        token_type_ids=torch.zeros_like(ids),
        num_beams=beams,
        max_new_tokens=4,
        suppress_tokens=[0],
        output_logits=True,
        return_dict_in_generate=True,
    )
    hook.remove()
    assert fed == [5, 1, 1, 1]
    paths = written.get("beam_indices")
    cached = model.compute_transition_scores(written.sequences, written.logits, paths)
    for row, expected in zip(written.sequences, cached, strict=True):
        alone = row[row > 0][None]
        types = (torch.arange(alone.shape[1]) >= alone.shape[1] - 4).long()[None]
        logits = model(alone, token_type_ids=types).logits[0, -5:-1]
        torch.testing.assert_close(logits[range(4), row[-4:]].float(), expected)
