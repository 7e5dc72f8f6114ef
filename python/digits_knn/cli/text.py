"""The NUS CS1010 "Digits" program."""

import sys
from typing import Annotated

import typer

from digits_knn import _core
from digits_knn.cli import options
from digits_knn.cli.terminal import ProgressBar
from digits_knn.evaluation import Trial
from digits_knn.model import Settings
from digits_knn.samples import Samples


def text(
    context: typer.Context,
    files: Annotated[
        list[str] | None,
        typer.Argument(metavar="[FILE]...", help="Read as if joined; none, or -, is stdin."),
    ] = None,
    k: options.K = 5,
    weights: options.Weights = options.Weighting.uniform,
    threads: options.Threads = None,
) -> None:
    """Classify digits drawn with '.' and '#' (the CS1010 program).

    The input is a count and that many training samples, then a count and that many test samples.
    A sample is a label from 0 to 9, and 28 rows of 28 characters. Prints LABEL RECOGNISED for
    each test sample, then the percentage right.

    \b
    Examples:
      digits-knn convert mnist:train train.in -n 100
      digits-knn convert mnist:test test.in -n 30
      cat train.in test.in | digits-knn
      digits-knn text -k 3 train.in test.in
    """
    if not files and sys.stdin is not None and sys.stdin.isatty():
        print(context.get_help())
        return
    with ProgressBar() as bar:
        training, test = (Samples("the input", *read) for read in _core.read_text(files or ["-"]))
        trial = Trial(training, test, Settings(weights, threads))
        (score,) = trial.score("binary", [min(k, trial.max_k)], bar.stage("Classifying"))
    pairs = zip(trial.expected, score.predicted, strict=True)
    print("".join([f"{label} {recognised}\n" for label, recognised in pairs]), end="")
    print(f"{100 * score.correct / score.n:.4f}")
