"""The `digits-knn` command: picks the subcommand, and turns failures into one message."""

import sys
from importlib import import_module
from typing import Annotated

import typer

from digits_knn import _core, process
from digits_knn.cli import streams
from digits_knn.cli.terminal import complain

# Each is the function of that name in the module of that name.
_COMMANDS = ("text", "mnist", "predict", "read", "draw", "compare", "convert")
_OWN_OPTIONS = ("-h", "--help", "--version")
# The Chicago program's options that `text` lacks.
_MNIST_OPTIONS = ("-d", "-t", "-n", "-v", "--dir", "--type", "--train", "--test", "--verbose")


def _show_version(wanted: bool) -> None:
    if wanted:
        print(f"digits-knn {_core.VERSION} ({_core.backend()})")
        raise typer.Exit


def _overview(
    version: Annotated[
        bool,
        typer.Option(
            "--version", callback=_show_version, help="Show the version and the SIMD back end."
        ),
    ] = False,
) -> None:
    """Recognise handwritten digits by their nearest neighbours.

    With no command, reads the course's text format from standard input, like `text`.

    \b
    Examples:
      digits-knn mnist                      classify the bundled MNIST
      cat train.in test.in | digits-knn     the CS1010 program
      digits-knn predict seven.png          read a digit of your own
      digits-knn read page.jpg              read numbers from a photo
      digits-knn draw                       draw a digit, and see its neighbours
      digits-knn compare --report out.html  every strategy, with charts
      digits-knn mnist --help               more about one command
    """


def _hint_at_mnist(arguments: list[str]) -> None:
    if any(argument.startswith(_MNIST_OPTIONS) for argument in arguments):
        line = " ".join(arguments)
        complain(ValueError(f"these options need a command; try: digits-knn mnist {line}"))
        sys.exit(2)


def _run(arguments: list[str]) -> None:
    if not arguments and (sys.stdin is None or sys.stdin.isatty()):
        arguments = ["--help"]
    elif not arguments or (arguments[0].startswith("-") and arguments[0] not in _OWN_OPTIONS):
        _hint_at_mnist(arguments)
        arguments = ["text", *arguments]
    app = typer.Typer(
        add_completion=False,
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    )
    app.callback()(_overview)
    # Setting up the other commands would take longer than a small job does.
    for name in arguments[:1] if arguments[0] in _COMMANDS else _COMMANDS:
        module = import_module(f"{__name__}.{name}")
        app.command(epilog=getattr(module, "EPILOG", None))(getattr(module, name))
    # On Windows typer expands wildcards, but only in arguments that it takes from here.
    sys.argv[1:] = arguments
    app(prog_name="digits-knn")


def main() -> None:
    process.is_command = True
    streams.set_up()
    try:
        try:
            _core.backend()
            _run(sys.argv[1:])
        finally:
            print(end="", flush=True)
    except (MemoryError, OSError, ValueError) as error:
        if not streams.is_closed_pipe(error):
            complain(error)
        streams.abandon_output()
        sys.exit(1)
