"""The report: one self-contained page of charts, per-class figures and mistakes."""

import base64
import io
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import jinja2
from PIL import Image, ImageOps

from digits_knn import _core
from digits_knn.evaluation import Score, Trial
from digits_knn.model import Verdict, rounded
from digits_knn.report import charts
from digits_knn.samples import Label, Samples

# These bound the size of the page, whatever the data.
_MAX_MISTAKES = 100
_MAX_NEIGHBOURS = 5
_MAX_CLASSES = 50
_MAX_THUMBNAIL = (32, 32)


class _ClassFigures(NamedTuple):
    label: Label
    images: int
    precision: float | None
    recall: float | None


class _Mistake(NamedTuple):
    number: int
    expected: Label
    verdict: Verdict


def render(trial: Trial, scores: Sequence[Score], focus: Score) -> bytes:
    """Chart all the `scores`, and go into the mistakes of `focus`."""
    confusion = Counter(zip(trial.expected, focus.predicted, strict=True))
    classes, class_count = _class_figures(confusion)
    by_strategy: dict[str, list[Score]] = {}
    for score in sorted(scores, key=lambda score: score.k):
        by_strategy.setdefault(score.strategy, []).append(score)
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader(__name__, "."),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    page = environment.get_template("page.html").render(
        version=_core.VERSION,
        trial=trial,
        focus=focus,
        by_strategy=by_strategy,
        time_chart=charts.error_against_time(by_strategy),
        k_chart=charts.error_against_k(by_strategy),
        confusion=confusion,
        worst_confusion=max((n for (a, b), n in confusion.items() if a != b), default=1),
        classes=classes,
        class_count=class_count,
        mistakes=_mistakes(trial, focus),
        max_neighbours=_MAX_NEIGHBOURS,
        thumbnail=_thumbnail,
        rounded=rounded,
    )
    return page.encode(errors="backslashreplace")


def _class_figures(confusion: Counter[tuple[Label, Label]]) -> tuple[list[_ClassFigures], int]:
    """The figures of the classes with the most mistakes, and how many classes there are."""
    actual: Counter[Label] = Counter()
    answered: Counter[Label] = Counter()
    for (expected, predicted), count in confusion.items():
        actual[expected] += count
        answered[predicted] += count
    labels = sorted(actual.keys() | answered.keys(), key=lambda x: (isinstance(x, str), x))
    by_mistakes = sorted(labels, key=lambda x: 2 * confusion[x, x] - actual[x] - answered[x])
    shown = set(by_mistakes[:_MAX_CLASSES])

    def percent(label: Label, total: int) -> float | None:
        return 100 * confusion[label, label] / total if total else None

    return [
        _ClassFigures(x, actual[x], percent(x, answered[x]), percent(x, actual[x]))
        for x in labels
        if x in shown
    ], len(labels)


def _mistakes(trial: Trial, score: Score) -> list[_Mistake]:
    wrong = [n for n, label in enumerate(score.predicted) if label != trial.expected[n]]
    # Spread over the whole set, which may be sorted by label.
    count = min(len(wrong), _MAX_MISTAKES)
    shown = [wrong[place * len(wrong) // count] for place in range(count)]
    verdicts = trial.explain(score, shown) if shown else []
    return [_Mistake(n, trial.expected[n], v) for n, v in zip(shown, verdicts, strict=True)]


def _thumbnail(samples: Samples, number: int) -> str:
    pixels, width = samples.drawable(number)
    image = Image.frombytes("L", (width, len(pixels) // width), pixels)
    image.thumbnail(_MAX_THUMBNAIL)
    png = io.BytesIO()
    ImageOps.invert(ImageOps.autocontrast(image)).save(png, "PNG")
    return f"data:image/png;base64,{base64.b64encode(png.getvalue()).decode()}"
