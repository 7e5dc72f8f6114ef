"""A page to draw on, served to this computer's browser."""

import os
import sys
import threading
from pathlib import Path
from typing import Annotated

import typer

from digits_knn.cli import options
from digits_knn.cli.terminal import printable


def draw(
    also: Annotated[
        Path | None,
        typer.Option(
            "--also",
            metavar="FOLDER",
            help="Save your corrections there, and learn from them. It is made if it is missing.",
        ),
    ] = None,
    port: Annotated[
        int | None,
        typer.Option(
            "--port",
            metavar="N",
            min=0,
            max=65535,
            help="0 means any free one; the default is 8028 if that is free.",
        ),
    ] = None,
    no_browser: Annotated[
        bool, typer.Option("--no-browser", help="Only print the address.")
    ] = False,
    threads: options.Threads = None,
) -> None:
    """Draw in the browser, and watch the neighbours vote.

    Prints the page's address and opens it. Only this computer can reach it. Ctrl-C ends it.

    \b
    Examples:
      digits-knn draw
      digits-knn draw --also mine     teach it your handwriting
    """
    from digits_knn.web import server
    from digits_knn.web.app import make_app
    from digits_knn.web.desk import Desk

    with server.listen(port) as listener:
        if also is not None and not os.path.lexists(also):
            also.mkdir(parents=True)
            _tell(f"Made the folder {printable(also)} for your corrections.")
        host, port = listener.getsockname()
        app = make_app(Desk(also, threads), port)
        address = f"http://{host}:{port}/"
        print(address, flush=True)
        _tell("Ctrl-C ends it.")
        if not no_browser:
            # Some browsers' commands return only when the window is closed.
            threading.Thread(target=_open_browser, args=[address], daemon=True).start()
        server.serve(app, listener)


def _open_browser(address: str) -> None:
    import webbrowser

    # With this set, a text browser may take over the terminal, and it could not show the page.
    os.environ.pop("TERM", None)
    if not webbrowser.open(address):
        _tell("No browser could be started; open the address yourself.")


def _tell(message: str) -> None:
    if sys.stderr is not None:
        print(message, file=sys.stderr)
