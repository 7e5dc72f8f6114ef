"""Running `digits-knn draw`, and strokes to draw on its page."""

import json
import os
import subprocess
from contextlib import contextmanager
from http.client import HTTPConnection
from math import cos, sin, tau
from urllib.parse import urlsplit

from helpers import COMMAND

# In a box of 100 by 160.
STROKES = {
    "0": [[(50 - 45 * sin(tau * n / 24), 80 - 80 * cos(tau * n / 24)) for n in range(25)]],
    "4": [[(25, 0), (5, 95), (100, 95)], [(75, 15), (70, 160)]],
    "7": [[(0, 5), (95, 0), (60, 80), (35, 160)]],
    "x": [[(0, 20), (130, 150)], [(130, 20), (0, 150)]],
}


class Server:
    def __init__(self, process):
        self.process = process
        self.address = process.stdout.readline().rstrip("\n")
        assert self.address, process.stderr.read()
        self.port = urlsplit(self.address).port

    def ask(self, method, path, body=None, **headers):
        """The status, and the answer."""
        connection = HTTPConnection("127.0.0.1", self.port, timeout=60)
        connection.request(method, path, body, headers)
        with connection.getresponse() as response:
            return response.status, json.load(response)


@contextmanager
def serving(*arguments, usual=("--no-browser", "--port", 0), env=None):
    command = [*COMMAND, "draw", *map(str, [*usual, *arguments])]
    env = os.environ | {"PYTHONUNBUFFERED": ""} | (env or {})
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen(command, text=True, env=env, **pipes) as process:
        try:
            yield Server(process)
        finally:
            process.kill()


def trace(page, points):
    """One stroke of the mouse through points of the pad, which is 640 wide."""
    pad = page.locator("#pad").bounding_box()
    scale = pad["width"] / 640
    first, *rest = [(pad["x"] + x * scale, pad["y"] + y * scale) for x, y in points]
    page.mouse.move(*first)
    page.mouse.down()
    for point in rest:
        page.mouse.move(*point)
    page.mouse.up()


def write(page, text, place=0):
    for column, character in enumerate(text, place):
        for stroke in STROKES[character]:
            trace(page, [(60 + 135 * column + x, 120 + y) for x, y in stroke])
