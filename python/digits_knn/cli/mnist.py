"""The University of Chicago `mnist-knn` program."""

from typing import Annotated

import typer

from digits_knn import _core
from digits_knn.cli import options, sources
from digits_knn.cli.reporting import check_report, write_report
from digits_knn.cli.terminal import ProgressBar, printable
from digits_knn.evaluation import Score, Trial
from digits_knn.model import Settings

EPILOG = options.STRATEGY_LIST
# A report of one run still charts the error at these k.
_REPORTED_KS = (1, 2, 3, 5, 7, 10)


def mnist(
    folder: options.Folder = None,
    strategy: options.Strategy = "full",
    k: options.K = 1,
    count: options.Count = 0,
    verbose: Annotated[
        bool, typer.Option("-v", "--verbose", help="First print IDX EXPECTED CLASSIFIED for each.")
    ] = False,
    train: options.Train = None,
    test: options.Test = None,
    label_column: options.LabelColumn = None,
    weights: options.Weights = options.Weighting.uniform,
    threshold: options.Threshold = _core.DEFAULT_THRESHOLD,
    seed: options.Seed = 0,
    threads: options.Threads = None,
    report: options.Report = None,
    force: options.Force = False,
) -> None:
    """Score one strategy on MNIST or other data (the Chicago program).

    Prints TYPE K N CORRECT INCORRECT ERROR, with the error in percent.

    \b
    Examples:
      digits-knn mnist -t full -k 1 -n 250    prints: full 1 250 247 3 1.2
      digits-knn mnist -t elastic -k 3        the most accurate
      digits-knn mnist -d fashion/ -v         other idx files, image by image
      digits-knn mnist --train a.csv --test b.csv --report mistakes.html
    """
    with ProgressBar() as bar:
        training = sources.training_samples(folder, train, label_column)
        tested = sources.test_samples(folder, test, label_column, training)
        trial = Trial(training, tested, Settings(weights, threads, threshold, seed), count)
        check_report(report, trial, force)
        others = [other for other in _REPORTED_KS if report and k != other <= trial.max_k]
        scores = trial.score(strategy, [k, *others], bar.stage("Classifying"))
    try:
        write_report(report, trial, scores, scores[0], force)
    finally:  # A report that fails must not cost the score.
        _print_score(trial, scores[0], verbose)


def _print_score(trial: Trial, score: Score, verbose: bool) -> None:
    if verbose:
        lines = (
            f"{number} {printable(label)} {printable(answer)}{'' if label == answer else ' XXX'}\n"
            for number, (label, answer) in enumerate(
                zip(trial.expected, score.predicted, strict=True)
            )
        )
        print("".join(lines), end="")
    print(
        score.strategy, score.k, score.n, score.correct, score.n - score.correct, f"{score.error:g}"
    )
