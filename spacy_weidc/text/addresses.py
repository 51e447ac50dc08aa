"""Finding addresses, numbers and alphabetic words in a text's character kinds.

Each pattern that can fail looks a bounded way ahead, so time stays linear on any text.
"""

import ipaddress
import re
from collections.abc import Iterator

from .characters import APOSTROPHE, COLON, LETTER

_LETTERS = rf"A-Za-z\x{LETTER:x}"
_ALNUM = rf"[0-9{_LETTERS}]"
_EDGE = rf"(?!{_ALNUM})"
_LABEL = rf"{_ALNUM}(?:-{{0,3}}+{_ALNUM}){{0,62}}+"
_IPV4 = r"\d{1,3}(?:\.\d{1,3}){3}"
_HOST = rf"(?:(?:{_LABEL}\.){{1,8}}[{_LETTERS}]{{2,24}}|{_IPV4}|localhost){_EDGE}"
_TOP_LEVEL = r"(?:com|net|org|edu|gov|biz|info|app|dev|top|vip|xyz|xn--[a-z0-9-]{1,59}+|[a-z]{2})"
_SLASHES = rf"[:\x{COLON:x}]//"
_SCHEME = rf"[A-Za-z][A-Za-z0-9+-]{{1,19}}{_SLASHES}"
# This begins a URL even straight after a letter or digit, unless it is within another URL.
_NEW_URL = rf"(?<![=/+?#&])(?i:https?){_SLASHES}"
_URL_CHAR = rf"[0-9{_LETTERS}\-._~:/?#@!$&'*+=%|^]"
# Brackets count only in pairs, and square ones not as in the emoticon [doge]. A comma doesn't
# lead on to the next address.
_URL_REST = (
    rf"(?:{_URL_CHAR}|[,;](?!{_SCHEME}|www\.)"
    rf"|\((?:{_URL_CHAR}|,){{0,200}}+\)|\{{{_URL_CHAR}{{0,200}}+\}}"
    rf"|(?:(?<=[=/])|(?!\[[A-Za-z]++\](?![=\[])))\[{_URL_CHAR}{{0,200}}+\])*+"
)
_THOUSANDS = r"\d{1,3}(?:,\d{3}(?!\d))++"
_WITHIN_WORD = "|".join(
    [
        r"[._]++(?<!\.\.)",
        rf"(?<=[{_LETTERS}])[-&'\x{APOSTROPHE:x}](?=[{_LETTERS}])",
        rf"(?<=[{_LETTERS}])-|-(?=[{_LETTERS}])",
        rf"(?<=\d)['\x{APOSTROPHE:x}](?=s{_EDGE})",
        r"(?<=\d):(?=\d\d(?!\d))",
    ]
)
_PATTERNS = {
    "url": rf"(?:{_SCHEME}|{_HOST}(?=:\d|/|[?#]{_ALNUM})){_URL_REST}",
    "email": rf"(?:mailto:)?{_ALNUM}[0-9{_LETTERS}._%+'-]{{0,63}}+@{_LABEL}(?:\.{_LABEL}){{1,8}}",
    "ipv6": rf"(?=[0-9A-Fa-f:])(?:[0-9A-Fa-f]{{0,4}}:){{2,7}}(?:{_IPV4}|[0-9A-Fa-f]{{0,4}}){_EDGE}",
    # 1.go and 2.www.example.org are items in a list.
    "domain": (
        rf"(?!\d\d?\.www\.|\d\.(?!cn)[a-z]{{2}}(?!\.?{_ALNUM}))"
        rf"(?:www(?:\.{_LABEL}){{2,8}}+|(?:{_LABEL}\.){{1,8}}{_TOP_LEVEL})(?![._-]?{_ALNUM})"
    ),
    "item": rf"\d\d?(?=\.[{_LETTERS}])(?!\.(?i:com|cn|net|org){_EDGE})",
    "word": (
        rf"(?:[A-Za-z]{{0,3}}+{_THOUSANDS}|{_ALNUM}){_ALNUM}*+"
        rf"(?:(?:{_WITHIN_WORD}){_ALNUM}++)*+(?:(?<=\d)%)?"
    ),
    "dots": r"\.{2,}+",
}
_ANY = re.compile("|".join(f"(?P<{name}>{body})" for name, body in _PATTERNS.items()).encode())
_WORD = re.compile(f"{_PATTERNS['word']}|.".encode())
# One leading class lets the search skip quickly over Han text.
_STRETCH = re.compile(
    rf"[0-9{_LETTERS}:.](?:(?!{_NEW_URL})[!-~\x{LETTER:x}\x{APOSTROPHE:x}]|{_SLASHES})++".encode()
)
# These can be part of a Chinese word, as in 2001年, 1.5万 and 卡拉OK.
_MAY_JOIN_HAN = re.compile(rb"(?!\d+\.\d+\.)[\d.,:%]++|[A-Z\d]{1,2}")
NUMBER = re.compile(rf"(?:{_THOUSANDS}|\d)\d*+(?:\.\d++|:\d\d(?!\d))*+%?".encode())
NEW_URL = re.compile(_NEW_URL.encode())


def unbroken_spans(kinds: bytes) -> Iterator[tuple[int, int, bool]]:
    """The start and stop of each, and whether it is a word by itself."""
    for stretch in _STRETCH.finditer(kinds):
        position, limit = stretch.span()
        if stretch[0].isdigit():
            continue
        while match := _ANY.search(kinds, position, limit):
            name, start = match.lastgroup, match.start()
            if name == "ipv6" and not _is_ipv6(match[0]):
                name, match = "word", _WORD.match(kinds, start, limit) or match
            found = match[0].rstrip(b".,;:!?'*|~^") if name == "url" else match[0]
            position = start + len(found)
            yield start, position, name != "word" or not _MAY_JOIN_HAN.fullmatch(found)


def _is_ipv6(candidate: bytes) -> bool:
    try:
        ipaddress.IPv6Address(candidate.decode())
    except ValueError:
        return False
    return candidate != b"::"
