"""The page of `digits-knn draw`, in a real Chromium."""

import io
import re
import shutil
from collections import Counter
from pathlib import Path

import pytest
from helpers import ROOT, linux_only, output
from PIL import ExifTags, Image
from serving import STROKES, serving, trace, write

playwright = pytest.importorskip("playwright.sync_api", reason="Playwright is not installed")
expect = playwright.expect
expect.set_options(timeout=30_000)

SEVEN, NUMBERS = ROOT / "samples" / "seven.png", ROOT / "docs" / "numbers.jpg"
HAND_OVER = """([how, name, bytes]) => {
    const data = new DataTransfer();
    data.items.add(new File([new Uint8Array(bytes)], name));
    document.body.dispatchEvent(how === "drop"
        ? new DragEvent(how, { dataTransfer: data, bubbles: true })
        : new ClipboardEvent(how, { clipboardData: data, bubbles: true }));
}"""


@pytest.fixture(scope="module")
def browser():
    program = shutil.which("chromium") or pytest.skip("Chromium is not installed")
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=program)


@pytest.fixture(scope="module")
def server():
    with serving() as running:
        yield running


@pytest.fixture
def visit(browser):
    """Opens a page, which may raise no error and ask nothing of any other address."""
    pages, faults = [], []

    def opened(server, **options):
        pages.append(page := browser.new_page(**options))
        own = (server.address, "data:")
        page.on("pageerror", lambda error: faults.append(error))
        page.on("request", lambda one: one.url.startswith(own) or faults.append(one.url))
        page.on("console", lambda one: "Security Policy" in one.text and faults.append(one.text))
        page.goto(server.address)
        settled(page)
        return page

    yield opened
    for page in pages:
        page.close()
    assert not faults


@pytest.fixture
def page(visit, server):
    return visit(server)


def settled(page):
    expect(page.locator("#explanation")).to_have_attribute("aria-busy", "false")


def reads(page, text):
    expect(page.locator("#spoken")).to_have_text(f"Read as {text}.")
    expect(page.locator("#reading")).to_have_text("".join(text.split()))


def labels(page):
    return page.locator("#neighbours b").all_inner_texts()


def offer(page, name, data):
    page.set_input_files("#file", {"name": name, "mimeType": "image/jpeg", "buffer": data})


def test_draw_read_correct_and_read_again(visit):
    with serving("--also", "mine") as server:
        page = visit(server)
        write(page, "407")
        reads(page, "407")
        expect(page.locator("#verdict")).to_contain_text("% confident")
        page.get_by_role("button", name="Save as 1").click()
        reads(page, "401")
        expect(page.locator("#neighbours li").first).to_have_text("1 at distance 0 yours")
        (saved,) = Path("mine").glob("*/*")
        expect(page.locator("#saved")).to_have_text(f"Saved as {saved}.")
        page.keyboard.press("Escape")
        write(page, "7", place=2)
        reads(page, "1")
        page.locator("#k").fill("3")
        expect(page.locator("#outcome")).to_contain_text("Your example is outvoted")
        page.select_option("#strategy", "")
        reads(page, "1")
        page.get_by_role("button", name="Take it back").click()
        reads(page, "7")
        assert not saved.exists()


def test_what_is_like_no_digit_can_be_taught(visit):
    with serving("--also", "mine") as server:
        page = visit(server)
        write(page, "x")
        settled(page)
        expect(page.locator("#verdict")).to_contain_text("like none of 0 to 9")
        page.get_by_role("button", name="Save as 8").click()
        reads(page, "8")


def test_without_a_folder_it_says_how_to_turn_corrections_on(page):
    expect(page.get_by_text("digits-knn draw --also mine")).to_be_visible()
    expect(page.get_by_role("button", name="Save as 1")).to_have_count(0)


def test_the_chosen_digit_is_explained_and_arrow_keys_choose(page):
    write(page, "40")
    reads(page, "40")
    assert labels(page) == ["0"] * 5
    seen = "document.getElementById('seen').toDataURL()"
    zero = page.evaluate(seen)
    page.get_by_role("radio", checked=True).press("ArrowLeft")
    assert labels(page) == ["4"] * 5
    assert page.evaluate(seen) != zero
    expect(page.locator("#vote .winner")).to_contain_text("4 gets")


def test_the_answer_follows_strategy_and_k(page):
    write(page, "7")
    reads(page, "7")
    page.locator("#k").fill("9")
    expect(page.locator("#strategy")).to_have_value("elastic")
    expect(page.locator("#outcome")).to_have_text("The 7 wins with 9 of 9 votes.")
    page.select_option("#strategy", "sum")
    settled(page)
    votes = Counter(labels(page))
    assert len(votes) > 1
    bars = page.locator("#vote li[aria-hidden=false]").all_text_contents()
    assert bars == [f"{label} gets {count}" for label, count in sorted(votes.items())]
    winner = votes.most_common(1)[0][0]
    reads(page, winner)
    assert ("automatic strategy favours 7" in page.inner_text("#outcome")) == (winner != "7")


@pytest.mark.parametrize(("undo", "clear"), [("Control+z", "Escape"), ("Backspace", "Delete")])
def test_undo_and_clear_by_key(page, undo, clear):
    write(page, "70")
    reads(page, "70")
    page.keyboard.press(undo)
    reads(page, "7")
    page.keyboard.press(clear)
    expect(page.locator("#ink path, #reading label, #neighbours b")).to_have_count(0)
    page.keyboard.press(undo)
    reads(page, "7")


def test_a_first_dot_is_no_error(page):
    trace(page, [(100, 100)])
    settled(page)
    expect(page.locator("#verdict")).not_to_be_empty()
    expect(page.locator(".failed")).to_have_count(0)


def test_a_pen_draws(page):
    pad, pen = page.locator("#pad").bounding_box(), page.context.new_cdp_session(page)
    (stroke,) = STROKES["7"]
    kinds = ["mousePressed", *["mouseMoved"] * (len(stroke) - 1), "mouseReleased"]
    for kind, (x, y) in zip(kinds, [*stroke, stroke[-1]], strict=True):
        point = {"x": pad["x"] + 60 + x, "y": pad["y"] + 40 + y, "button": "left"}
        pen.send("Input.dispatchMouseEvent", {"type": kind, "pointerType": "pen", **point})
    reads(page, "7")


def test_a_finger_draws_on_a_narrow_screen(visit, server):
    page = visit(server, viewport={"width": 320, "height": 600}, has_touch=True)
    pad, touch = page.locator("#pad").bounding_box(), page.context.new_cdp_session(page)
    for place, (x, y) in enumerate(STROKES["7"][0]):
        point = {"x": pad["x"] + 60 + x / 2, "y": pad["y"] + 40 + y / 2}
        kind = "touchMove" if place else "touchStart"
        touch.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": [point]})
    touch.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
    reads(page, "7")
    page.locator("#k").fill("15")
    page.set_input_files("#file", NUMBERS)
    expect(page.locator("#spoken")).to_contain_text("2026")
    assert page.evaluate("document.documentElement.scrollWidth") == 320


@pytest.mark.parametrize("then", ["draw", "clear"])
def test_a_late_answer_is_never_shown(page, then):
    held = []
    page.route("**/read?*", lambda route: held.append(route), times=1)
    page.evaluate("""() => {
        window.said = [];
        const spoken = document.getElementById("spoken");
        new MutationObserver(() => said.push(spoken.textContent))
            .observe(spoken, { childList: true });
    }""")
    write(page, "7")
    while not held:
        page.wait_for_timeout(10)
    if then == "draw":
        write(page, "0", place=1)
    else:
        page.keyboard.press("Escape")
    held[0].continue_()
    settled(page)
    assert page.evaluate("said") == (["Read as 70."] if then == "draw" else [])


def test_a_slow_photo_does_not_replace_a_later_drawing(page):
    held = []
    page.route("**/preview", lambda route: held.append(route))
    page.set_input_files("#file", NUMBERS)
    write(page, "7")
    reads(page, "7")
    with page.expect_request_finished(lambda request: request.url.endswith("/preview")):
        held[0].continue_()
    write(page, "0", place=1)
    reads(page, "70")


@pytest.mark.parametrize("how", ["drop", "paste"])
def test_a_photo_is_dropped_or_pasted(page, how):
    page.evaluate(HAND_OVER, [how, "seven.png", list(SEVEN.read_bytes())])
    reads(page, "7")


def test_a_phone_photo_is_turned_upright_and_its_boxes_choose(page):
    photo, exif = Image.open(NUMBERS).convert("RGB"), Image.Exif()
    exif[ExifTags.Base.Orientation] = 6
    photo = photo.resize((4400, 4400 * photo.height // photo.width)).rotate(90, expand=True)
    photo.save("phone.jpg", exif=exif)
    page.set_input_files("#file", "phone.jpg")
    text = output("read", "phone.jpg").strip()
    assert text.startswith("3.5")
    reads(page, text)
    boxes, shown = page.locator("#boxes rect"), page.locator("#pad").bounding_box()
    first, last = boxes.first.bounding_box(), boxes.last.bounding_box()
    assert first["x"] < shown["x"] + shown["width"] / 2 < last["x"]
    assert first["y"] < shown["y"] + shown["height"] / 2 < last["y"]
    boxes.first.click()
    assert labels(page)[0] == "3"


@pytest.mark.parametrize(
    ("name", "data", "cause"),
    [
        ("a.heic", b"\0\0\0\x18ftypheic\0\0\0\0mif1heic" + bytes(99), "HEIC must be converted"),
        ("cut.jpg", NUMBERS.read_bytes()[:3000], "damaged or cut short"),
        ("<img src=x>.png", b"", "not a picture"),
    ],
    ids=["heic", "cut", "empty"],
)
def test_a_bad_file_is_named_and_loses_no_drawing(page, name, data, cause):
    write(page, "7")
    reads(page, "7")
    offer(page, name, data)
    expect(page.locator("#verdict")).to_have_text(re.compile(f"^{name}: .*{cause}"))
    write(page, "0", place=1)
    reads(page, "70")


def test_a_blank_photo_is_named(page):
    Image.new("L", (300, 200), 240).save(file := io.BytesIO(), "JPEG")
    offer(page, "paper.jpg", file.getvalue())
    expect(page.locator("#verdict")).to_contain_text("paper.jpg: blank picture")


@linux_only
def test_the_name_of_the_folder_stays_text(visit):
    with serving("--also", "<b>é&amp;") as server:
        expect(visit(server).locator("#saved")).to_contain_text("saved in <b>é&amp;,")


def test_the_page_says_when_the_command_has_ended(visit):
    with serving() as server:
        page = visit(server)
    write(page, "7")
    expect(page.locator("#verdict")).to_contain_text("is digits-knn draw still running?")
