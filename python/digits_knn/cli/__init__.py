"""The `digits-knn` command: picks the subcommand, and turns failures into one message."""

import io
import os
import signal
import sys
from importlib import import_module
from typing import Annotated

import typer

from digits_knn import _core, process
from digits_knn.cli.terminal import complain

# Each is the function of that name in the module of that name.
_COMMANDS = ("text", "mnist", "predict", "compare", "convert")
_OWN_OPTIONS = ("-h", "--help", "--version")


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
      digits-knn predict seven.png          read your own handwriting
      digits-knn compare --report out.html  every strategy, with charts
      digits-knn mnist --help               more about one command
    """


def _run(arguments: list[str]) -> None:
    if not arguments and (sys.stdin is None or sys.stdin.isatty()):
        arguments = ["--help"]
    elif not arguments or (arguments[0].startswith("-") and arguments[0] not in _OWN_OPTIONS):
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
    app(arguments, prog_name="digits-knn")


def main() -> None:
    process.is_command = True
    if sys.platform != "win32":
        signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    if isinstance(sys.stdout, io.TextIOWrapper):
        # Results are the same bytes on every system, and no label is unprintable.
        sys.stdout.reconfigure(newline="\n", errors="backslashreplace")
    try:
        try:
            _core.backend()
            _run(sys.argv[1:])
        finally:
            print(end="", flush=True)
    except (MemoryError, OSError, ValueError) as error:
        complain(error)
        # Output that could not be written must not be tried again at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
        sys.exit(1)
