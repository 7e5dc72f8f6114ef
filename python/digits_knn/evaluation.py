"""Scoring strategies on labelled samples."""

from collections.abc import Sequence
from operator import eq
from time import perf_counter
from typing import NamedTuple

from digits_knn.model import Model, Settings, Verdict
from digits_knn.samples import Label, OnProgress, Samples


class Score(NamedTuple):
    strategy: str
    k: int
    predicted: list[Label]
    correct: int
    seconds: float
    """Of the fit and the one search that served every k."""

    @property
    def n(self) -> int:
        return len(self.predicted)

    @property
    def error(self) -> float:
        """In percent."""
        return 100 * (self.n - self.correct) / self.n


class Trial:
    """Training and test samples. Without test samples, each training sample is left out in turn."""

    def __init__(
        self, training: Samples, test: Samples | None, settings: Settings, count: int = 0
    ) -> None:
        self.training, self.test = training, test or training
        self.test.check_comparable(training)
        self.leaves_one_out = test is None
        self.settings = settings
        self._queries = test
        self._chosen = range(count) if 0 < count < len(self.test) else None
        # Labels are numbers only where all of a file's are, so two files may differ.
        kind = type(training.required_labels()[0])
        self.expected = self.test.required_labels()[: count or None]
        if not isinstance(self.expected[0], kind):
            by_text = {str(label): label for label in training.required_labels()}
            self.expected = [by_text.get(str(label), label) for label in self.expected]

    @property
    def max_k(self) -> int:
        return len(self.training) - self.leaves_one_out

    def score(
        self, strategy: str, ks: Sequence[int], progress: OnProgress | None = None
    ) -> list[Score]:
        start = perf_counter()
        model = Model(self.training, strategy, self.settings)
        answers = model.answer(self._queries, ks, chosen=self._chosen, progress=progress)
        predictions = list(map(model.labels, answers.winners))
        seconds = perf_counter() - start
        return [
            Score(strategy, k, predicted, sum(map(eq, predicted, self.expected)), seconds)
            for k, predicted in zip(ks, predictions, strict=True)
        ]

    def explain(self, score: Score, numbers: Sequence[int]) -> list[Verdict]:
        """The neighbours behind some of a score's answers."""
        model = Model(self.training, score.strategy, self.settings)
        return model.verdicts(model.answer(self._queries, [score.k], "neighbours", chosen=numbers))
