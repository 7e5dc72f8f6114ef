"""The socket, which only this computer can reach, and the loop that answers on it."""

import errno
import logging
import os
import signal
import socket
import sys
from contextlib import suppress
from typing import NoReturn

from flask import Flask
from werkzeug.serving import make_server

HOST = "127.0.0.1"
# With the same port each time, a page that was left open works again after a restart.
_USUAL_PORT = 8028


def listen(port: int | None) -> socket.socket:
    """`None` means the usual port if that is free, and else any."""
    if port is None:
        with suppress(OSError):
            return listen(_USUAL_PORT)
    try:
        return socket.create_server((HOST, port or 0))
    except OSError as error:
        cause = os.strerror(error.errno or errno.EINVAL)
        raise OSError(f"port {port}: {cause}; --port 0 takes any free one") from None


def serve(app: Flask, listener: socket.socket) -> NoReturn:
    """Until Ctrl-C."""
    if sys.platform != "win32":
        # A tab that is closed in the middle of an answer must not end the program.
        signal.signal(signal.SIGPIPE, signal.SIG_IGN)
    logging.getLogger("werkzeug").setLevel(logging.WARNING)
    make_server(HOST, 0, app, threaded=True, fd=listener.fileno()).serve_forever()
    # It has swallowed the interrupt that ended it.
    raise KeyboardInterrupt
