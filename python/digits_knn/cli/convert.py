"""Images from one format to another."""

from pathlib import Path
from typing import Annotated

import typer

from digits_knn import _core
from digits_knn.cli import options
from digits_knn.cli.terminal import ProgressBar
from digits_knn.files import saving
from digits_knn.files.atomic import check_not_input, check_writable, write_whole
from digits_knn.files.loading import load, split_part
from digits_knn.files.request import Request


def convert(
    source: Annotated[
        str, typer.Argument(metavar="SOURCE", help="A file, a folder, mnist:train or mnist:test.")
    ],
    destination: Annotated[
        Path,
        typer.Argument(metavar="DEST", help="Ends in .in, .csv, .tsv, .npz, .idx or -idx3-ubyte."),
    ],
    count: options.Count = 0,
    per_label: options.PerLabel = None,
    label_column: options.LabelColumn = None,
    threshold: options.Threshold = _core.DEFAULT_THRESHOLD,
    force: options.Force = False,
) -> None:
    """Convert images between course text, idx, CSV and .npz.

    DEST's name gives the format, and a further .gz compresses it. idx labels go to a second file
    beside the first.

    \b
    Examples:
      digits-knn convert mnist:train train60000.in
      digits-knn convert mnist:test exercise.in --per-label 3
      digits-knn convert train.csv train-images-idx3-ubyte.gz
      digits-knn convert my-pictures/ mine.npz
    """
    try:
        saving.format_of(destination)
    except ValueError as error:
        raise typer.BadParameter(str(error), param_hint="DEST") from None
    check_not_input(destination, [split_part(source)[0]])
    check_writable(destination, force)
    with ProgressBar() as bar:
        whole = load(source, Request(label_column=label_column))
        samples = whole.first_per_label(per_label) if per_label else whole
        bar.stage("Writing")
        files = saving.encode(samples.first(count), destination, threshold)
        for path in files:
            check_not_input(path, whole.files)
        write_whole(files, force)
