"""Times the page of `digits-knn draw` in Chromium, from an event to the frame with its answer.

Needs `chromium`, and the `test` extra.
"""

import shutil
import sys
import tempfile
from collections import defaultdict
from pathlib import Path
from statistics import median

from PIL import Image
from playwright.sync_api import sync_playwright

ROOT = Path(__file__).resolve().parents[1]
sys.path.append(str(ROOT / "tests"))

from serving import serving, trace, write  # noqa: E402

STOPWATCH = """() => {
    let start;
    for (const kind of ["pointerup", "change"])
        addEventListener(kind, (event) => { start = event.timeStamp; }, true);
    const panel = document.getElementById("explanation");
    const stop = () => window.report(performance.now() - start);
    new MutationObserver(() => {
        if (panel.ariaBusy === "false") requestAnimationFrame(() => setTimeout(stop));
    }).observe(panel, { attributes: true });
}"""


def measure(page, photo, times):
    def timed(name, action, *arguments):
        page.evaluate("() => { window.taken = new Promise((done) => { window.report = done; }); }")
        action(*arguments)
        times[name].append(page.evaluate("window.taken"))

    def seven(name, width=95):
        timed(None, page.keyboard.press, "Escape")
        timed(name, trace, page, [(100, 100), (100 + width, 95), (135, 260)])

    page.wait_for_selector("#explanation[aria-busy=false]")
    page.evaluate(STOPWATCH)
    timed("The first stroke", write, page, "7")
    for width in range(80, 120, 4):
        seven("One digit", width)
    for place in (1, 2):
        timed(None, write, page, "0", place)
    timed("The last stroke of four digits", write, page, "7", 3)
    for width in (70, 90, 110):
        timed("A correction", page.get_by_role("button", name="Save as 7").click)
        seven("The first stroke after a correction", width)
    for strategy in page.locator("option").all_inner_texts()[1:]:
        timed("A change of strategy", page.select_option, "#strategy", strategy)
        seven("The first stroke after a change of strategy")
    timed(None, page.select_option, "#strategy", "")
    timed("A 12-megapixel JPEG", page.set_input_files, "#file", photo)


def main():
    times = defaultdict(list)
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as driver:
        photo = Path(folder, "photo.jpg")
        Image.open(ROOT / "docs" / "numbers.jpg").convert("RGB").resize((4000, 3000)).save(photo)
        page = driver.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        for run in range(3):
            with serving("--also", Path(folder, f"mine{run}")) as server:
                page.goto(server.address)
                measure(page, photo, times)
    print("| Milliseconds to the answer | Median | Slowest |\n|---|---|---|")
    for name in filter(None, times):
        print(f"| {name} | {median(times[name]):.0f} | {max(times[name]):.0f} |")


if __name__ == "__main__":
    main()
