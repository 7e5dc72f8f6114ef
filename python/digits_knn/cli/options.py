"""Options that several commands share."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from digits_knn import _core
from digits_knn.model import MAX_K, SEEDS, THRESHOLDS

STRATEGY_NAMES = ("-t", "--type", "--strategy")
K_NAMES = ("-k", "--k", "--neighbours", "--neighbors")
STRATEGY_LIST = "\b\nStrategies:\n" + "\n".join(
    f"  {name:12} {summary}" for name, summary in _core.strategies()
)


class Weighting(StrEnum):
    uniform = "uniform"
    distance = "distance"


def known_strategy(name: str | None) -> str | None:
    try:
        if name is not None:
            _core.check_strategy(name)
    except ValueError as error:
        raise typer.BadParameter(str(error), param_hint="'-t'") from None
    return name


def _number(*names: str, least: int, most: int = MAX_K, help: str) -> object:
    """An integer option. typer's own bounds would clutter the help with huge numbers."""

    def check(value: int | None) -> int | None:
        if value is not None and not least <= value <= most:
            raise typer.BadParameter(f"{value} is not from {least} to {most}")
        return value

    return typer.Option(*names, metavar="N", callback=check, help=help)


def weights_option(note: str = "") -> object:
    return typer.Option("--weights", help=f"Count votes alike, or by 1 / distance.  {note}".strip())


def strategy_option(note: str = "") -> object:
    return typer.Option(
        *STRATEGY_NAMES,
        metavar="TYPE",
        callback=known_strategy,
        help=f"One of the strategies below.  {note}".strip(),
    )


Strategy = Annotated[str, strategy_option()]
K = Annotated[int, _number(*K_NAMES, least=1, help="How many neighbours vote.")]
Count = Annotated[
    int,
    _number(
        "-n", "--n", "--count", least=0, most=2**63, help="Take the first N images; 0 means all."
    ),
]
PerLabel = Annotated[
    int | None, _number("--per-label", least=1, help="Take the first N images of each label.")
]
Threads = Annotated[
    int | None, _number("-j", "--jobs", least=1, help="Threads.  [default: all cores]")
]
Threshold = Annotated[
    int,
    _number(
        "--threshold",
        least=THRESHOLDS[0],
        most=THRESHOLDS[-1],
        help="For binary and course text: the least pixel that is ink.",
    ),
]
Seed = Annotated[int, _number("--seed", least=0, most=SEEDS[-1], help="For random.")]
Weights = Annotated[Weighting, weights_option()]
Folder = Annotated[
    Path | None,
    typer.Option(
        "-d",
        "--dir",
        "--directory",
        metavar="DIR",
        help="A folder of four idx files.  [default: the bundled MNIST]",
    ),
]
Train = Annotated[
    str | None,
    typer.Option(
        "--train",
        metavar="PATH",
        help="Training images: course text, idx, a table, .npz, .npy or a folder of pictures.",
    ),
]
Test = Annotated[
    str | None, typer.Option("--test", metavar="PATH", help="Test images, in any of those forms.")
]
Also = Annotated[
    Path | None,
    typer.Option(
        "--also",
        metavar="FOLDER",
        help="Learn from your own pictures too, which are in a subfolder for each digit.",
    ),
]
LabelColumn = Annotated[
    str | None,
    typer.Option(
        "--label-column",
        metavar="first|last|none|NAME",
        help="Where tables have their labels.  [default: found from the table]",
    ),
]
Report = Annotated[
    Path | None,
    typer.Option("--report", metavar="FILE.html", help="Also write a page of charts and mistakes."),
]
Force = Annotated[bool, typer.Option("--force", help="Replace an existing file.")]
Json = Annotated[bool, typer.Option("--json", help="Print JSON.")]
