"""A linear-chain conditional random field (Lafferty et al. 2001) for each head."""

import torch
from torch import Tensor, nn

from ..text.tags import NO_TAG, TagSet

# Finite, because -inf would make the gradients NaN.
_FORBIDDEN = -1e4


class Crf(nn.Module):
    """The last row and column of `transitions` stand for the text's edge."""

    allowed: Tensor

    def __init__(self, tags: TagSet, heads: int) -> None:
        super().__init__()
        self.register_buffer("allowed", torch.from_numpy(tags.allowed()), persistent=False)
        self.transitions = nn.Parameter(torch.zeros(heads, *self.allowed.shape))

    def forward(self, logits: Tensor, labels: Tensor, heads: Tensor) -> Tensor:
        """The negative log-likelihood of `labels`, `(batch, length)`, for each real character.

        `logits` is `(batch, length, tags)`, and `heads` names each row's head.
        """
        logits, real = logits.float(), labels != NO_TAG
        transitions = self.transitions.masked_fill(~self.allowed, _FORBIDDEN)[heads]
        edge, rows = logits.shape[-1], torch.arange(len(labels), device=labels.device)

        path = nn.functional.pad(labels.masked_fill(~real, edge), (1, 1), value=edge)
        moves = transitions[rows[:, None], path[:, :-1], path[:, 1:]]
        gold = moves[path[:, :-1] != edge].sum() + moves[:, 0].sum()
        gold = gold + logits[real].gather(1, labels[real][:, None]).sum()

        totals = transitions[:, edge, :edge] + logits[:, 0]
        inner = transitions[:, :edge, :edge]
        for place, place_logits in enumerate(logits.unbind(1)[1:], 1):
            longer = (totals[:, :, None] + inner).logsumexp(dim=1) + place_logits
            totals = torch.where(real[:, place, None], longer, totals)
        partition = (totals + transitions[:, :edge, edge]).logsumexp(dim=1).sum()
        return (partition - gold) / real.sum()
