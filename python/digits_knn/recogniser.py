"""A model fitted to samples, for the commands: it speaks in labels, and needs no numpy."""

from array import array
from collections.abc import Sequence
from typing import NamedTuple

from digits_knn import _core
from digits_knn.samples import Label, OnProgress, Samples


class Settings(NamedTuple):
    weights: str = "uniform"
    threads: int | None = None
    threshold: int = _core.DEFAULT_THRESHOLD
    seed: int = 0


class Neighbour(NamedTuple):
    row: int
    label: Label
    distance: float


class Verdict(NamedTuple):
    label: Label
    share: float
    neighbours: list[Neighbour]


class Recogniser:
    def __init__(self, training: Samples, strategy: str, settings: Settings) -> None:
        self._labels = training.required_labels()
        self._classes = sorted(set(self._labels))
        self._settings = settings
        numbers = {label: number for number, label in enumerate(self._classes)}
        try:
            self._model = _core.Model(
                strategy,
                training.images,
                array("I", [numbers[label] for label in self._labels]),
                threshold=settings.threshold,
                seed=settings.seed,
                threads=settings.threads,
            )
        except ValueError as error:
            raise ValueError(f"{training.name}: {error}") from None

    def classify(
        self,
        queries: Samples,
        ks: Sequence[int],
        left_out: Sequence[int] | None = None,
        progress: OnProgress | None = None,
    ) -> list[list[Label]]:
        """For each k, each query's label. `left_out` names the training row that each query is."""
        answers = self._answer(queries, ks, left_out, progress, details=False)
        return [
            [self._classes[number] for number in memoryview(winners).cast("I")]
            for winners in answers.winners()
        ]

    def explain(
        self,
        queries: Samples,
        k: int,
        left_out: Sequence[int] | None = None,
        progress: OnProgress | None = None,
    ) -> list[Verdict]:
        answers = self._answer(queries, [k], left_out, progress, details=True)
        winners, shares = memoryview(answers.winners()[0]).cast("I"), answers.winning_shares()
        rows = memoryview(answers.indices()).cast("q")
        distances = memoryview(answers.distances()).cast("d")
        neighbours = [
            Neighbour(row, self._labels[row], distance)
            for row, distance in zip(rows, distances, strict=True)
        ]
        return [
            Verdict(self._classes[winner], shares[query], neighbours[query * k : (query + 1) * k])
            for query, winner in enumerate(winners)
        ]

    def _answer(
        self,
        queries: Samples,
        ks: Sequence[int],
        left_out: Sequence[int] | None,
        progress: OnProgress | None,
        details: bool,
    ) -> _core.Answers:
        try:
            return self._model.answer(
                queries.images,
                ks,
                weights=self._settings.weights,
                threads=self._settings.threads,
                left_out=left_out,
                neighbours=details,
                progress=progress,
            )
        except ValueError as error:
            raise ValueError(f"{queries.name}: {error}") from None
