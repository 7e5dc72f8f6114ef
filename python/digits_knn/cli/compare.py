"""Error and time for several strategies and values of k."""

import json
from typing import Annotated

import typer

from digits_knn import _core
from digits_knn.cli import options, sources
from digits_knn.cli.reporting import check_report, write_report
from digits_knn.cli.terminal import ProgressBar
from digits_knn.evaluation import Score, Trial
from digits_knn.model import MAX_K, Settings

EPILOG = options.STRATEGY_LIST
_JSON_FIELDS = ("strategy", "k", "n", "correct", "error", "seconds")


def compare(
    strategies: Annotated[
        list[str] | None,
        typer.Option(
            *options.STRATEGY_NAMES,
            metavar="TYPE",
            help="May be repeated.  [default: all that can take the images]",
        ),
    ] = None,
    k_list: Annotated[
        str, typer.Option(*options.K_NAMES, metavar="LIST", help="Values of k, with commas.")
    ] = "1,3,5",
    count: options.Count = 0,
    leave_one_out: Annotated[
        bool, typer.Option("--leave-one-out", help="Score each training image against the others.")
    ] = False,
    as_json: options.Json = False,
    folder: options.Folder = None,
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
    """Print a table of error and time for each strategy and k.

    One search serves every k, so a strategy has one time: that of its fit and search.

    \b
    Examples:
      digits-knn compare
      digits-knn compare -t full -t binary -k 1,3,5,7 --json
      digits-knn compare -t gradient --leave-one-out    choose k without the test set
      digits-knn compare --report report.html
    """
    names = [name.strip() for given in strategies or [] for name in given.split(",")]
    for name in names:
        options.known_strategy(name)
    ks = _parse_ks(k_list)
    if leave_one_out and test:
        raise typer.BadParameter("--leave-one-out uses no test images", param_hint="'--test'")
    with ProgressBar() as bar:
        training = sources.training_samples(folder, train, label_column)
        tested = (
            None if leave_one_out else sources.test_samples(folder, test, label_column, training)
        )
        trial = Trial(training, tested, Settings(weights, threads, threshold, seed), count)
        check_report(report, trial, force)
        suitable = (
            n for n, _ in _core.strategies() if _core.can_take(n, training.images, threshold)
        )
        names = list(dict.fromkeys(names or suitable))
        rows = [
            trial.score(name, ks, bar.stage(f"{name} ({number} of {len(names)})"))
            for number, name in enumerate(names, 1)
        ]
    scores = [score for row in rows for score in row]
    try:
        write_report(report, trial, scores, min(scores, key=lambda score: score.error), force)
    finally:  # A report that fails must not cost the scores.
        if as_json:
            fields = [{field: getattr(score, field) for field in _JSON_FIELDS} for score in scores]
            print(json.dumps(fields, indent=2))
        else:
            _print_table(rows)


def _parse_ks(text: str) -> list[int]:
    try:
        ks = [int(k) for k in text.replace(",", " ").split()]
    except ValueError:
        ks = []
    if not ks or not 1 <= min(ks) <= max(ks) <= MAX_K:
        raise typer.BadParameter(
            f"{text!r} is not a list of positive numbers, like 1,3,5", param_hint="'-k'"
        )
    return list(dict.fromkeys(ks))


def _print_table(rows: list[list[Score]]) -> None:
    def line(name: str, cells: list[str]) -> None:
        print(f"{name:12}", *(f"{cell:>8}" for cell in cells))

    line("strategy", [*(f"k={score.k}" for score in rows[0]), "seconds"])
    for row in rows:
        line(row[0].strategy, [*(f"{score.error:.2f}%" for score in row), f"{row[0].seconds:.3f}"])
