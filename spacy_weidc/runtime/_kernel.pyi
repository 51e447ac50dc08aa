from typing import Any

from numpy.typing import NDArray

def load(
    width: int,
    ngram_width: int,
    is_eight_bit: bool,
    vector_bits: int,
    characters: bytes,
    character_scales: bytes,
    mixer: bytes,
    layers: tuple[tuple[bytes, int], ...],
    tables: tuple[tuple[NDArray[Any], NDArray[Any]], ...],
    /,
) -> object: ...
def logits(
    network: object, head: bytes, tags: int, ids: NDArray[Any], out: NDArray[Any], /
) -> None: ...
def end_scores(
    network: object, head: bytes, tags: int, ids: NDArray[Any], out: NDArray[Any], /
) -> None: ...
def words(
    text: str, scores: NDArray[Any], kinds: NDArray[Any], offsets: list[int], /
) -> list[list[str]]: ...
