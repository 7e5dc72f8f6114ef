"""Labels for pictures and for unlabelled tables."""

from __future__ import annotations

import json
from collections.abc import Iterator
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, NamedTuple

import typer

from digits_knn import _core
from digits_knn.cli import options, sources
from digits_knn.cli.drawing import draw_beside_neighbours
from digits_knn.cli.inputs import Batch, Inputs
from digits_knn.cli.terminal import ProgressBar, complain, printable
from digits_knn.files.atomic import check_not_input, check_writable, write_whole
from digits_knn.files.loading import load_handwriting
from digits_knn.model import Detail, Model, Settings, Verdict
from digits_knn.samples import Samples

if TYPE_CHECKING:
    from digits_knn.pictures import Page

EPILOG = options.STRATEGY_LIST
# The best by leave-one-out on MNIST's training set.
_BEST_STRATEGY, _BEST_K = "elastic", 3


class _Answer(NamedTuple):
    batch: Batch
    number: int
    verdict: Verdict


def predict(
    paths: Annotated[
        list[str] | None,
        typer.Argument(metavar="PICTURE...", help="Pictures, folders of them, or tables."),
    ] = None,
    as_json: options.Json = False,
    explain: Annotated[
        bool, typer.Option("--explain", help="Draw each digit beside its neighbours.")
    ] = False,
    output: Annotated[
        Path | None,
        typer.Option("-o", "--output", metavar="FILE.csv", help="Write ImageId,Label there."),
    ] = None,
    strategy: Annotated[
        str | None, options.strategy_option(f"[default: {_BEST_STRATEGY}, or full if not 28x28]")
    ] = None,
    k: options.K = _BEST_K,
    folder: options.Folder = None,
    train: options.Train = None,
    also: options.Also = None,
    test: options.Test = None,
    label_column: options.LabelColumn = None,
    weights: Annotated[
        options.Weighting | None, options.weights_option("[default: uniform; distance with --also]")
    ] = None,
    threshold: options.Threshold = _core.DEFAULT_THRESHOLD,
    seed: options.Seed = 0,
    threads: options.Threads = None,
    force: options.Force = False,
) -> None:
    """Read the digit in each picture, or label a table of images.

    Prints the path, the digit and its share of the vote, separated by tabs; --json adds the
    neighbours. A picture holds one digit, of any size, colour and position; `read` reads several.
    Unless told otherwise, it learns from MNIST and from drawn forms that MNIST lacks, such as the
    European 1 and 9, and refuses a picture that is like no digit.

    \b
    Examples:
      digits-knn predict seven.png photos/
      digits-knn predict --explain seven.png
      digits-knn predict --train train.csv test.csv -o submission.csv
    """
    paths = [*(paths or []), *filter(None, [test])]
    if not paths:
        raise typer.BadParameter("name a picture, a folder or a table", param_hint="PICTURE")
    if as_json and explain:
        raise typer.BadParameter("cannot be combined with --json", param_hint="'--explain'")
    with ProgressBar() as bar, ExitStack() as stack:
        own = sources.training_samples(folder, train, label_column) if folder or train else None
        inputs = stack.enter_context(Inputs(paths, own, threads))
        training = _training(own, also)
        if output:
            check_not_input(output, [*training.files, *inputs.files])
            check_writable(output, force)
        usual = (
            _BEST_STRATEGY if _core.can_take(_BEST_STRATEGY, training.images, threshold) else "full"
        )
        # One example of the user's own must not be outvoted by others that are far less near.
        weights = weights or (options.Weighting.distance if also else options.Weighting.uniform)
        model = Model(training, strategy or usual, Settings(weights, threads, threshold, seed))
        vet = partial(_digit_images, None if own else training, model)
        batches = inputs.read(training, label_column, vet, bar.stage("Reading"))
        if output:  # Only now is it known which files of labels went with them.
            check_not_input(output, [file for batch in batches for file in batch.samples.files])
        detail: Detail = "neighbours" if as_json or explain else "winning shares"
        answers = list(_answer(model, batches, k, detail, bar))
    for refusal in inputs.refusals:
        complain(refusal)
    if output and answers:
        from digits_knn.files.saving import encode_submission

        rows = (
            (batch.id(number) or place, verdict.label)
            for place, (batch, number, verdict) in enumerate(answers, 1)
        )
        write_whole(encode_submission(rows, output), force)
    if as_json and answers:
        print(json.dumps([_to_json(answer) for answer in answers], indent=2))
    elif explain or not output:
        for batch, number, verdict in answers:
            print(
                printable(batch.name(number)),
                printable(verdict.label),
                f"{verdict.share:.2f}",
                sep="\t",
            )
            if explain:
                print(draw_beside_neighbours(batch.samples, number, verdict, training))
    if inputs.refusals:
        raise typer.Exit(1)


def _training(own: Samples | None, also: Path | None) -> Samples:
    if also is None:
        return own or load_handwriting()
    from digits_knn.reading.examples import with_digits, with_examples

    return with_examples(own, also) if own else with_digits(load_handwriting(), also)


def _digit_images(
    handwriting: Samples | None, model: Model, pages: list[Page]
) -> list[bytes | ValueError]:
    """Only the bundled training set is known to hold nothing but digits."""
    from digits_knn.reading.judge import Judge
    from digits_knn.reading.single import single_digits, single_marks

    threads = model.settings.threads
    if handwriting is None:
        return single_marks(pages, threads)
    return single_digits(pages, Judge(handwriting, threads, model))


def _answer(
    model: Model, batches: list[Batch], k: int, detail: Detail, bar: ProgressBar
) -> Iterator[_Answer]:
    for batch in batches:
        found = model.answer(batch.samples, [k], detail, progress=bar.stage("Classifying"))
        verdicts = model.verdicts(found)
        yield from (_Answer(batch, number, verdict) for number, verdict in enumerate(verdicts))


def _to_json(answer: _Answer) -> dict[str, object]:
    return {
        "path": answer.batch.name(answer.number),
        "digit": answer.verdict.label,
        "share": answer.verdict.share,
        "neighbours": [
            {"index": row, "label": label, "distance": distance}
            for row, label, distance in answer.verdict.neighbours
        ],
    }
