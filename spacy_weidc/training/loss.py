"""The WeiDC loss (He et al. 2022, "Weighted self Distillation for Chinese word segmentation")."""

from dataclasses import dataclass

import torch
from torch import Tensor
from torch.nn.functional import cross_entropy

from ..errors import require
from ..text.tags import NO_TAG

# Equations 7 to 10: the factors of "teacher is right" and "student is right", and a constant.
WEIGHTINGS = {
    "none": (0, 0, 1),
    "w1": (1, 1, 1),
    "w2": (2, 1, 1),
    "w3": (1, 2, 1),
    "w4": (2, -1, 2),
}


@dataclass(frozen=True)
class WeiDCLoss:
    """(1 - alpha) * cross-entropy + alpha * mean((w * teacher - w * student) ** 2).

    Both terms are means over real characters, and the second over tags too.
    """

    alpha: float = 0.3
    weighting: str = "w4"

    def __post_init__(self) -> None:
        require(0 <= self.alpha <= 1, "alpha", self.alpha, "from 0 to 1")
        accepted = f"one of {', '.join(WEIGHTINGS)}"
        require(self.weighting in WEIGHTINGS, "weighting", self.weighting, accepted)

    def __call__(
        self, student_logits: Tensor, teacher_logits: Tensor | None, labels: Tensor
    ) -> Tensor:
        """Logits are `(batch, length, tags)`; labels are `(batch, length)`, with -100 as padding.

        Without a teacher the result is plain cross-entropy.
        """
        real = labels != NO_TAG
        student, gold = _at_least_float32(student_logits[real]), labels[real]
        count = max(len(gold), 1)
        supervised = cross_entropy(student, gold, reduction="sum") / count
        if teacher_logits is None:
            return supervised
        teacher = _at_least_float32(teacher_logits.detach()[real])
        of_teacher, of_student, constant = WEIGHTINGS[self.weighting]
        weights = (
            of_teacher * (teacher.argmax(dim=-1) == gold)
            + of_student * (student.argmax(dim=-1) == gold)
            + constant
        )
        distillation = (weights[:, None] * (teacher - student)).square().mean(dim=-1).sum() / count
        return (1 - self.alpha) * supervised + self.alpha * distillation


def soft_cross_entropy(logits: Tensor, tag_probabilities: Tensor, labels: Tensor) -> Tensor:
    """The loss on model-labelled text, which has no gold tags to weight by."""
    real = labels != NO_TAG
    return cross_entropy(_at_least_float32(logits[real]), tag_probabilities[real])


def _at_least_float32(logits: Tensor) -> Tensor:
    return logits.to(torch.promote_types(logits.dtype, torch.float32))
