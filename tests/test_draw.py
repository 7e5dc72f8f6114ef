"""`digits-knn draw` as a command and a server. The page is in test_draw_page.py."""

import io
import json
import signal
import socket
from base64 import b64decode
from pathlib import Path

import pytest
from helpers import ROOT, linux_only, output, refusal
from PIL import Image
from serving import serving

SEVEN, NUMBERS = ROOT / "samples" / "seven.png", ROOT / "docs" / "numbers.jpg"


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("examples")


@pytest.fixture(scope="module")
def server(folder):
    with serving("--also", folder) as running:
        yield running


def marks(server, picture=SEVEN, query=""):
    status, reading = server.ask("POST", f"/read{query}", picture.read_bytes())
    assert status == 200, reading
    glyphs = [glyph for line in reading["lines"] for number in line for glyph in number]
    return [glyph for glyph in glyphs if "image" in glyph]


def files(folder="mine"):
    return sorted(path for path in Path(folder).rglob("*") if path.is_file())


def test_it_reads_as_read_does(server):
    (expected,) = json.loads(output("read", NUMBERS, "--json"))
    _, reading = server.ask("POST", "/read", NUMBERS.read_bytes())
    assert reading["text"] == expected["text"]
    assert reading["confidence"] == pytest.approx(expected["confidence"], abs=1e-4)
    boxes = [digit["box"] for number in expected["numbers"] for digit in number["digits"]]
    assert [mark["box"] for mark in marks(server, NUMBERS)] == boxes


def test_neighbours_come_with_their_own_images_and_distances(server):
    _, reading = server.ask("POST", "/read?strategy=full&k=15", SEVEN.read_bytes())
    [[[mark]]] = reading["lines"]
    assert len(mark["neighbours"]) == 15
    for neighbour in mark["neighbours"]:
        theirs = b64decode(reading["examples"][str(neighbour["row"])])
        squares = sum((a - b) ** 2 for a, b in zip(b64decode(mark["image"]), theirs, strict=True))
        assert neighbour["distance"] == f"{squares**0.5:.0f}"


def test_every_strategy_on_offer_answers():
    with serving() as server:
        for name, _ in server.ask("GET", "/settings")[1]["strategies"]:
            assert len(marks(server, query=f"?strategy={name}&k=2")[0]["neighbours"]) == 2


@pytest.mark.parametrize("query", ["k=0", "k=16", "k=two", "strategy=best"])
def test_wrong_methods_are_refused(server, query):
    assert server.ask("POST", f"/read?{query}", SEVEN.read_bytes())[0] == 400


def test_a_correction_is_read_alike_by_predict_and_read():
    with serving("--also", "mine") as server:
        _, saved = server.ask("PUT", "/corrections/2", marks(server)[0]["image"])
        assert files() == [Path(saved["path"])]
        (mark,) = marks(server)
    nearest = {"row": saved["bundled"], "label": 2, "distance": "0", "own": True}
    assert (mark["text"], mark["neighbours"][0]) == ("2", nearest)
    assert output("read", SEVEN, "--also", "mine") == "2\n"
    predicted = output("predict", SEVEN, "--also", "mine", "--weights", "distance")
    assert predicted.split("\t")[1] == "2"


def test_a_second_correction_replaces_the_first_and_can_be_taken_back():
    with serving("--also", "mine") as server:
        image = marks(server)[0]["image"]
        for digit in "233":
            assert server.ask("PUT", f"/corrections/{digit}", image)[1]["own"] == 1
            assert [path.parent.name for path in files()] == [marks(server)[0]["text"]] == [digit]
        assert server.ask("DELETE", "/corrections", image)[1]["own"] == 0
        assert (files(), marks(server)[0]["text"]) == ([], "7")


def test_files_from_before_are_never_replaced_or_removed():
    with serving("--also", "mine") as server:
        image = marks(server)[0]["image"]
        server.ask("PUT", "/corrections/2", image)
    (earlier,) = files()
    stamp = earlier.stat().st_mtime_ns
    with serving("--also", "mine") as server:
        assert not server.ask("PUT", "/corrections/2", image)[1]["removable"]
        assert server.ask("DELETE", "/corrections", image)[0] == 400
        server.ask("PUT", "/corrections/3", image)
    assert (len(files()), earlier.stat().st_mtime_ns) == (2, stamp)


def test_a_correction_that_cannot_be_saved_says_so():
    with serving("--also", "mine") as server:
        Path("mine/2").write_text("in the way")
        status, answer = server.ask("PUT", "/corrections/2", marks(server)[0]["image"])
        assert status == 500
        assert str(Path("mine/2")) in answer["error"]
        assert (Path("mine/2").read_text(), marks(server)[0]["text"]) == ("in the way", "7")


@pytest.mark.parametrize("label", ["10", "-1", "07", "x", "..", "%D9%A3", "..%2F7", ""])
def test_labels_that_are_not_digits_are_refused(server, folder, label):
    assert server.ask("PUT", f"/corrections/{label}", marks(server)[0]["image"])[0] in (400, 404)
    assert not any(folder.iterdir())


@pytest.mark.parametrize("image", ["", "no base64!", "AAAA", "A" * 1046 + "=="])
def test_images_that_are_no_mark_are_refused(server, folder, image):
    assert server.ask("PUT", "/corrections/1", image)[0] == 400
    assert not any(folder.iterdir())


def test_without_a_folder_nothing_is_saved():
    with serving() as server:
        status, answer = server.ask("PUT", "/corrections/2", marks(server)[0]["image"])
    assert (status, files(".")) == (409, [])
    assert "--also FOLDER" in answer["error"]


@pytest.mark.parametrize(
    ("header", "value", "status"),
    [
        ("Host", "localhost:{}", 200),
        ("Origin", "http://127.0.0.1:{}", 200),
        ("Host", "other.example:{}", 403),
        ("Host", "127.0.0.1:1", 403),
        ("Origin", "http://other.example:{}", 403),
        ("Origin", "http://127.0.0.1:1", 403),
        ("Origin", "null", 403),
    ],
)
def test_only_the_page_is_answered(server, header, value, status):
    headers = {header: value.format(server.port)}
    assert server.ask("GET", "/settings", **headers)[0] == status
    assert server.ask("POST", "/read", SEVEN.read_bytes(), **headers)[0] == status


def test_oversized_bodies_are_refused_unread(server):
    status, answer = server.ask("POST", "/read", **{"Content-Length": "100000001"})
    assert (status, answer) == (413, {"error": "too large: over 100,000,000 bytes"})
    assert server.ask("PUT", "/corrections/1", "A" * 10_004)[0] == 413


def test_a_picture_of_too_many_pixels_is_refused(server):
    Image.new("1", (16_000, 16_000)).save(file := io.BytesIO(), "PNG")
    status, answer = server.ask("POST", "/read", file.getvalue())
    assert status == 400
    assert answer["error"].startswith("too large: over 250 megapixels")


@linux_only
def test_it_listens_on_the_loopback_address_alone(server):
    sockets = [line.split() for line in Path("/proc/net/tcp").read_text().splitlines()]
    listening = [row[1] for row in sockets if row[3] == "0A"]
    assert [at[:8] for at in listening if at.endswith(f":{server.port:04X}")] == ["0100007F"]


def test_a_port_in_use_is_refused(server):
    message = refusal("draw", "--port", server.port, "--also", "mine")
    assert f"port {server.port}: " in message
    assert "--port 0" in message
    assert not Path("mine").exists()


def test_two_can_run_without_naming_ports():
    with serving(usual=["--no-browser"]) as one, serving(usual=["--no-browser"]) as other:
        assert one.port != other.port


def test_a_folder_that_cannot_serve_is_refused_before_any_address():
    Path("notes.txt").touch()
    assert "notes.txt" in refusal("draw", "--port", 0, "--also", "notes.txt")


@linux_only
def test_a_closed_tab_does_not_end_it_but_ctrl_c_does():
    with serving() as server:
        photo = NUMBERS.read_bytes()
        head = f"POST /read HTTP/1.1\r\nHost: localhost:{server.port}\r\n"
        with socket.create_connection(("127.0.0.1", server.port)) as tab:
            tab.sendall(f"{head}Content-Length: {len(photo)}\r\n\r\n".encode() + photo)
        for _ in range(3):
            assert marks(server, NUMBERS)
        server.process.send_signal(signal.SIGINT)
        assert server.process.communicate(timeout=30) == ("", "Ctrl-C ends it.\n")
        assert server.process.returncode == 130


@linux_only
def test_the_browser_is_given_the_address():
    Path("browser").write_text('#!/bin/sh\necho opened "$1"')
    Path("browser").chmod(0o755)
    with serving(usual=["--port", 0], env={"BROWSER": "./browser"}) as server:
        assert server.address == f"http://127.0.0.1:{server.port}/"
        assert server.process.stdout.readline() == f"opened {server.address}\n"


@linux_only
def test_with_only_a_text_browser_it_says_so_and_serves():
    Path("lynx").write_text("#!/bin/sh\necho 'a text browser' >&2")
    Path("lynx").chmod(0o755)
    env = {"PATH": str(Path.cwd()), "TERM": "xterm", "BROWSER": ""}
    with serving(usual=["--port", 0], env=env) as server:
        server.process.stderr.readline()
        assert "open the address yourself" in server.process.stderr.readline()
        assert marks(server)
