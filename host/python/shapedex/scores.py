"""Retrieval scores, as the Princeton Shape Benchmark defines them."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, NamedTuple, cast

from . import _core

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray


class Scores(NamedTuple):
    """Nearest neighbour, first and second tier, E-measure, DCG and mean average precision."""

    nn: float
    ft: float
    st: float
    e: float
    dcg: float
    map: float


class ClassScores(NamedTuple):
    """The mean over one class's queries."""

    label: str
    queries: int
    scores: Scores


class QueryScores(NamedTuple):
    """One query's scores."""

    name: str
    """As the label file has it, if there is one."""
    label: str
    scores: Scores


class LeftOut(NamedTuple):
    """How many models were not scored as queries, by cause."""

    unlabelled: int
    classless: int
    too_few_classmates: int
    unsampled: int


@dataclass(frozen=True, eq=False)
class Evaluation:
    """Scores from 0 to 1, averaged over queries (micro) and over classes (macro)."""

    models: int
    """That were searched."""
    micro: Scores
    macro: Scores
    left_out: LeftOut
    per_class: list[ClassScores] = field(repr=False)
    per_query: list[QueryScores] = field(repr=False)
    micro_precision: NDArray[np.float64] = field(repr=False)
    """The best precision at a recall of at least 0.05, 0.1 and so on, up to 1."""
    macro_precision: NDArray[np.float64] = field(repr=False)
    plain_micro: Scores | None = None
    """With `rerank`, the scores without it."""
    plain_macro: Scores | None = None

    def gain_over(self, baseline: Evaluation) -> Evaluation:
        """These scores less the baseline's, which must be of the same queries."""
        return cast(Evaluation, _core.gain(baseline, self))

    def interval(self, *, macro: bool = False, resamples: int = 1000) -> tuple[Scores, Scores]:
        """The ends of the 95% bootstrap interval, the same in every run. A gain's is paired."""
        return cast(tuple[Scores, Scores], _core.interval(self, macro, resamples))
