"""The `--report` of the commands that score."""

from collections.abc import Sequence
from pathlib import Path

from digits_knn.evaluation import Score, Trial
from digits_knn.files.atomic import check_not_input, check_writable, write_whole


def check_report(path: Path | None, trial: Trial, force: bool) -> None:
    if path:
        check_not_input(path, [*trial.training.files, *trial.test.files])
        check_writable(path, force)


def write_report(
    path: Path | None, trial: Trial, scores: Sequence[Score], focus: Score, force: bool
) -> None:
    if path:
        from digits_knn.report import render

        write_whole({path: render(trial, scores, focus)}, force)
