"""Where sentences begin."""

import re

_STOPS = "。｡！？!?"
_CLOSERS = re.escape("”’»›」』｣）)】〕〗〞］]｝}")
_TITLE = "《[^《》\n]{1,60}+》"
_ENDING = re.compile(rf"{_TITLE}|[{_STOPS}\n\r\u2028\u2029][{_STOPS}…]*+")
_AFTER = re.compile(rf"(?: ?[{_CLOSERS}{_STOPS}])*+")
_SPACE = re.compile(r"\s*+")
# After these, the stop belonged to a title or a quotation within the sentence.
_GOES_ON = tuple("》〉，,、；;：")


def sentence_starts(text: str) -> list[int]:
    """The offsets after each stop or line break, with its closing marks and white space."""
    if not _ENDING.search(text, 0, len(text) - 1):
        return []
    starts = []
    position = counted = len(text) - len(text.lstrip())
    quotes = 0
    while ending := _ENDING.search(text, position):
        position = ending.end()
        if ending[0][0] == "《":
            continue
        if ending[0][0] in _STOPS:
            position = _skip(_AFTER, text, position)
            quotes += text.count('"', counted, position)
            counted = position
            # A straight quote closes if an odd number came before it in the line.
            if quotes % 2 and text.startswith('"', position):
                position = _skip(_AFTER, text, position + 1)
        stop, position = position, _skip(_SPACE, text, position)
        if "\n" in text[ending.start() : position]:
            quotes, counted = 0, position
        if position < len(text) and not text.startswith(_GOES_ON, stop):
            starts.append(position)
    return starts


def _skip(pattern: re.Pattern[str], text: str, position: int) -> int:
    match = pattern.match(text, position)
    return match.end() if match else position
