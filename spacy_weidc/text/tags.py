"""B/I/E/S tags, and their relation to word boundaries."""

import numpy as np
from numpy.typing import NDArray

TAGS = ("B", "I", "E", "S")
BEGIN, INSIDE, END, SINGLE = range(len(TAGS))
NO_TAG = -100


def soft_tags(ends: NDArray[np.float32]) -> NDArray[np.float32]:
    """Turn P(a word ends here), `(batch, length)`, into P(tag), `(batch, length, tags)`."""
    starts = np.ones_like(ends)
    starts[:, 1:] = ends[:, :-1]
    return np.stack(
        [starts * (1 - ends), (1 - starts) * (1 - ends), (1 - starts) * ends, starts * ends],
        axis=-1,
    )


def end_log_odds(logits: NDArray[np.float32]) -> NDArray[np.float32]:
    """Turn one text's tag logits, `(length, tags)`, into the log-odds that a word ends.

    The two characters beside a boundary each have a view on it; this is their mean.
    Any choice of boundaries is a valid tag sequence, so no search is needed.
    """
    # Clipping keeps the products below within float32.
    begin, inside, end, single = np.exp(np.clip(logits.T, -20, 20, order="C"))
    for_boundary = (end + single)[:-1] * (begin + single)[1:]
    against = (begin + inside)[:-1] * (inside + end)[1:]
    log_odds = np.full(len(logits), np.inf, dtype=np.float32)
    log_odds[:-1] = 0.5 * np.log(for_boundary / against)
    return log_odds
