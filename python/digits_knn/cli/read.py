"""The numbers in photos and scans."""

from __future__ import annotations

import io
import json
from collections.abc import Iterator
from concurrent.futures import Future
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from digits_knn.cli import options
from digits_knn.cli.inputs import readers
from digits_knn.cli.terminal import ProgressBar, complain, printable
from digits_knn.files.atomic import check_not_input, check_writable, write_whole
from digits_knn.files.listing import scan
from digits_knn.samples import Label, OnProgress

if TYPE_CHECKING:
    from digits_knn.pictures import Page
    from digits_knn.reading import Number, Reader, Reading

# Enough candidates for the search to be at its fastest.
_BATCH = 8192


def read(
    paths: Annotated[
        list[str], typer.Argument(metavar="PICTURE...", help="Pictures, or folders of them.")
    ],
    as_json: options.Json = False,
    annotate: Annotated[
        Path | None,
        typer.Option(
            "--annotate",
            metavar="FILE.png",
            help="Draw the readings on the picture: blue, or orange where they are doubtful.",
        ),
    ] = None,
    output: Annotated[
        Path | None,
        typer.Option("-o", "--output", metavar="FILE.csv", help="Write a row for each line there."),
    ] = None,
    also: options.Also = None,
    threads: options.Threads = None,
    force: options.Force = False,
) -> None:
    """Read the handwritten numbers in photos and scans.

    Prints them line by line, with a space between numbers and ? for a mark that is no digit. With
    several pictures, each line starts with the path and a tab. --json adds boxes and confidence.

    \b
    Examples:
      digits-knn read page.jpg
      digits-knn read page.jpg --annotate checked.png
      digits-knn read scans/ -o numbers.csv
    """
    from digits_knn.reading import Reader

    is_one = len(paths) == 1 and not Path(paths[0]).is_dir()
    _check_options(annotate, output, is_one)
    refusals: list[Exception] = []
    names = _pictures(paths, refusals)
    pool = readers(threads)
    try:
        with ProgressBar() as bar:
            # The pictures are taken apart while the reader is made.
            pending = [pool.submit(_page, name, threads if is_one else 1) for name in names]
            reader = Reader(also, threads=threads)
            for target in filter(None, [annotate, output]):
                check_not_input(target, [*names, *reader.training.files])
                check_writable(target, force)
            readings = list(_readings(reader, pending, refusals, bar.stage("Reading")))
    finally:
        pool.shutdown(wait=False, cancel_futures=True)
    for refusal in refusals:
        complain(refusal)
    if readings:
        _write(readings, annotate, output, force)
        if as_json:
            print(json.dumps([_to_json(*named) for named in readings], indent=2))
        elif not output:
            for name, line in _lines(readings):
                print(line.text if is_one else f"{printable(name)}\t{line.text}")
    if refusals:
        raise typer.Exit(1)


def _check_options(annotate: Path | None, output: Path | None, is_one: bool) -> None:
    if annotate and not is_one:
        raise typer.BadParameter("takes one picture at a time", param_hint="'--annotate'")
    if annotate and annotate.suffix.lower() != ".png":
        raise typer.BadParameter("the name must end in .png", param_hint="'--annotate'")
    if output and not output.name.lower().endswith((".csv", ".csv.gz")):
        raise typer.BadParameter("the name must end in .csv", param_hint="'-o'")


def _pictures(paths: list[str], refusals: list[Exception]) -> list[str]:
    names = []
    for name in paths:
        try:
            names += _in_folder(Path(name)) if Path(name).is_dir() else [name]
        except (OSError, ValueError) as refusal:
            refusals.append(refusal)
    return names


def _in_folder(folder: Path) -> list[str]:
    if found := [str(path) for path, kind in scan(folder).images().items() if kind == "picture"]:
        return found
    raise FileNotFoundError(f"{folder}: the folder holds no pictures")


def _page(name: str, threads: int | None) -> Page:
    from digits_knn.pictures import decode, find_writing

    return find_writing(decode(name), threads)


def _readings(
    reader: Reader, pending: list[Future[Page]], refusals: list[Exception], progress: OnProgress
) -> Iterator[tuple[str, Reading]]:
    from digits_knn.reading.judge import no_digit

    for pages in _batches(pending, refusals, progress):
        for page, reading in zip(pages, reader.judge.read(pages), strict=True):
            if reading.digits:
                yield page.name, reading
            else:
                refusals.append(no_digit(page))


def _batches(
    pending: list[Future[Page]], refusals: list[Exception], progress: OnProgress
) -> Iterator[list[Page]]:
    """Empties `pending`, so that a page is let go once it has been read."""
    pages, candidates, count = [], 0, len(pending)
    pending.reverse()
    while pending:
        progress(1 - len(pending) / count)
        try:
            pages.append(pending.pop().result())
            candidates += pages[-1].sheet.candidates
        except (OSError, ValueError) as refusal:
            refusals.append(refusal)
        if candidates >= _BATCH or not pending:
            yield pages
            pages, candidates = [], 0


def _lines(readings: list[tuple[str, Reading]]) -> Iterator[tuple[str, Reading]]:
    return ((name, line) for name, reading in readings for line in reading.lines)


def _write(
    readings: list[tuple[str, Reading]], annotate: Path | None, output: Path | None, force: bool
) -> None:
    if annotate:
        from digits_knn.reading.annotate import annotated

        png = io.BytesIO()
        annotated(*readings[0]).save(png, "PNG", compress_level=1)
        write_whole({annotate: png.getvalue()}, force)
    if output:
        from digits_knn.files.saving import encode_rows

        rows: list[list[Label]] = [["path", "line", "text", "confidence"]]
        for name, line in _lines(readings):
            rows.append([name, line.numbers[0].line, line.text, f"{line.confidence:.3f}"])
        write_whole(encode_rows(rows, output), force)


def _to_json(name: str, reading: Reading) -> dict[str, object]:
    return {
        "path": name,
        "text": reading.text,
        "confidence": round(reading.confidence, 4),
        "numbers": [_number_to_json(number) for number in reading.numbers],
    }


def _number_to_json(number: Number) -> dict[str, object]:
    return {
        "text": number.text,
        "line": number.line,
        "box": number.box,
        "confidence": round(number.confidence, 4),
        "digits": [
            {"digit": int(digit.text), "box": digit.box, "confidence": round(digit.confidence, 4)}
            for digit in number.digits
        ],
    }
