"""What the page may ask, and who may ask it."""

import mimetypes
from base64 import b64decode

from flask import Flask, Response, abort, request
from werkzeug.exceptions import HTTPException, RequestEntityTooLarge

from digits_knn import _core
from digits_knn.model import whole
from digits_knn.reading.examples import DIGITS
from digits_knn.reading.judge import STRATEGY
from digits_knn.web.describe import Json, preview
from digits_knn.web.desk import Desk, upright
from digits_knn.web.server import HOST

MAX_PHOTO_BYTES = 100_000_000
_MAX_CORRECTION_BYTES = 10_000
_KS = range(1, 16)
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src 'self' data:; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
}

# Windows's registry may call it plain text, which a browser will not run.
mimetypes.add_type("text/javascript", ".js")


def make_app(desk: Desk, port: int) -> Flask:
    app = Flask(__name__)
    app.config["MAX_CONTENT_LENGTH"] = MAX_PHOTO_BYTES
    _admit_only_the_page(app, port)
    _word_failures(app)

    @app.get("/")
    def page() -> Response:
        return app.send_static_file("index.html")

    @app.get("/settings")
    def settings() -> Json:
        return {
            "strategies": _core.strategies(),
            "strategy": STRATEGY,
            "maxK": _KS[-1],
            "maxBytes": MAX_PHOTO_BYTES,
            "folder": desk.folder and str(desk.folder),
            **desk.counts(),
        }

    @app.post("/prepare")
    def prepare() -> Json:
        desk.prepare(*_method())
        return {}

    @app.post("/preview")
    def show() -> Json:
        picture = upright(request.get_data())
        return {"url": preview(picture), "size": picture.size}

    @app.post("/read")
    def read() -> Json:
        strategy, k = _method()
        return desk.read(upright(request.get_data()), strategy, k)

    @app.put("/corrections/<label>")
    def correct(label: str) -> Json:
        if desk.folder is None:
            abort(409, "to save corrections, start with: digits-knn draw --also FOLDER")
        if label not in map(str, DIGITS):
            abort(400, "the label must be one digit, 0 to 9")
        return desk.correct(_image(), int(label))

    @app.delete("/corrections")
    def take_back() -> Json:
        return desk.take_back(_image())

    return app


def _method() -> tuple[str | None, int | None]:
    """The strategy and k. With neither, the picture is read as `read` would."""
    strategy, k = request.args.get("strategy"), request.args.get("k")
    if strategy is not None:
        _core.check_strategy(strategy)
    return strategy, None if k is None else whole("k", int(k), _KS)


def _image() -> bytes:
    """A mark's image, which the page sends back as it got it."""
    request.max_content_length = _MAX_CORRECTION_BYTES
    return b64decode(request.get_data(), validate=True)


def _admit_only_the_page(app: Flask, port: int) -> None:
    """Any site can make a browser send requests here, or point a name of its own at 127.0.0.1."""
    hosts = [f"{name}:{port}".removesuffix(":80") for name in (HOST, "localhost")]

    @app.before_request
    def check() -> None:
        host = request.headers.get("Host")
        if host not in hosts or request.origin not in (None, f"http://{host}"):
            abort(403, f"only the page at http://{hosts[0]}/ is answered")

    @app.after_request
    def confine(response: Response) -> Response:
        response.headers.update(_HEADERS)
        return response


def _word_failures(app: Flask) -> None:
    @app.errorhandler(HTTPException)
    def refused(error: HTTPException) -> tuple[Json, int]:
        return {"error": error.description}, error.code or 500

    @app.errorhandler(RequestEntityTooLarge)
    def too_large(_: RequestEntityTooLarge) -> tuple[Json, int]:
        return {"error": f"too large: over {request.max_content_length:,} bytes"}, 413

    @app.errorhandler(ValueError)
    def bad_input(error: ValueError) -> tuple[Json, int]:
        # The page knows the picture's real name.
        return {"error": str(error).removeprefix("picture: ")}, 400

    @app.errorhandler(OSError)
    @app.errorhandler(MemoryError)
    def failed(error: Exception) -> tuple[Json, int]:
        return {"error": str(error) or "not enough memory"}, 500
