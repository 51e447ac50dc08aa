"""Building a Doc whose text is exactly the input."""

from spacy.tokens import Doc
from spacy.vocab import Vocab

from ..errors import WeidcError


def make_doc(vocab: Vocab, text: str, words: list[str]) -> Doc:
    """`words` are the parts of `text` between its white space, cut further."""
    spaces = [False] * len(words)
    if len("".join(words)) < len(text):
        words, spaces = _with_white_space(text, words)
    try:
        return Doc(vocab, words=words, spaces=spaces)
    except UnicodeEncodeError as error:
        char = error.object[error.start]
        raise WeidcError(
            f"the text has a lone surrogate, U+{ord(char):04X}, at index {text.index(char)}; "
            "a Doc can't hold one"
        ) from error


def _with_white_space(text: str, words: list[str]) -> tuple[list[str], list[bool]]:
    """As in spaCy's own tokenizers, a word owns one space after it and the rest is a token."""
    tokens, spaces = [], []
    position = 0
    for word in words:
        start = text.index(word, position)
        if start > position:
            tokens.append(text[position:start])
            spaces.append(False)
        position = start + len(word)
        tokens.append(word)
        spaces.append(text.startswith(" ", position))
        position += spaces[-1]
    if position < len(text):
        tokens.append(text[position:])
        spaces.append(False)
    return tokens, spaces
