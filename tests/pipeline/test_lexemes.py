import spacy
from hypothesis import example, given, settings
from hypothesis import strategies as st

STOCK = spacy.blank("zh").vocab.lex_attr_getters


@settings(max_examples=300)
@given(st.text(st.sampled_from("一十两百零好的aA1.，/-") | st.characters(), min_size=1, max_size=6))
@example("三十五")
@example("http://localhost")
@example("www.")
@example("example.org")
def test_word_attributes_are_those_of_stock_spacy(shared_nlp, word):
    ours = shared_nlp.vocab.lex_attr_getters
    assert {key: ours[key](word) for key in STOCK} == {key: STOCK[key](word) for key in STOCK}
