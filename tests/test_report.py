"""The HTML report, as a browser sees it."""

import html
import json
import re
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest
from helpers import output

from digits_knn import KNNClassifier

# The report allows no scripts, so a page around it does the measuring.
PROBE = """<iframe src="report.html" width="360" height="800" style="border: 0"></iframe><pre></pre>
<script>
onload = () => {
  const page = frames[0].document, all = selector => [...page.querySelectorAll(selector)];
  const texts = row => [...row.cells].map(cell => cell.textContent);
  const cells = table => all(table + " tr").slice(1).map(texts);
  document.querySelector("pre").textContent = JSON.stringify({
    overflows: page.documentElement.scrollWidth > page.documentElement.clientWidth,
    drawn: all("img").map(image => image.naturalWidth > 0),
    sources: [...new Set(all("[src], [href]").map(e => (e.src || e.href).split(":")[0]))],
    points: all("svg").map(svg => svg.querySelectorAll("circle").length),
    matrix: cells(".matrix"),
    classes: cells(".classes"),
    injected: all("script, i").length,
    text: page.body.innerText,
  });
};
</script>"""


def on_a_phone():
    browser = shutil.which("chromium") or pytest.skip("Chromium is not installed")
    Path("probe.html").write_text(PROBE)
    flags = "--headless --no-sandbox --disable-background-networking --allow-file-access-from-files"
    command = [
        browser,
        *flags.split(),
        "--user-data-dir=profile",
        "--dump-dom",
        Path("probe.html").resolve().as_uri(),
    ]
    dom = subprocess.run(command, capture_output=True, check=True, text=True, timeout=120).stdout
    page = json.loads(html.unescape(re.search("<pre>(.*)</pre>", dom)[1]))
    assert not page["overflows"]
    assert page["sources"] == ["data"]
    assert all(page["drawn"])
    return page


def test_the_figures_are_those_of_the_best_run(mnist):
    output("compare", "-t", "sum", "-t", "full", "-n", 1000, "-k", "3,9", "--report", "report.html")
    page = on_a_phone()
    expected = mnist[3][:1000]
    predicted = KNNClassifier(3).fit(*mnist[:2]).predict(mnist[2][:1000])
    matrix = np.zeros((10, 10), int)
    np.add.at(matrix, (expected, predicted), 1)
    assert [row[1:] for row in page["matrix"]] == [[str(n or "·") for n in row] for row in matrix]
    precision, recall = (f"{matrix[7, 7] / matrix.sum(axis)[7]:.2%}" for axis in (0, 1))
    assert page["classes"][7] == ["7", str(matrix[7].sum()), precision, recall]
    assert page["points"] == [2, 4]
    assert len(page["drawn"]) == 4 * (predicted != expected).sum()


def test_names_and_labels_stay_text(few):
    labels = np.array(["<i>odd</i>", "<script>x</script>" + "y" * 300])
    np.savez("a&amp;b.npz", x=few[0], y=labels[few[1] % 2])
    output("compare", "--train", "a&amp;b.npz", "--leave-one-out", "--report", "report.html")
    page = on_a_phone()
    assert page["injected"] == 0
    assert all(text in page["text"] for text in ("<i>odd</i>", "<script>x</script>", "a&amp;b.npz"))


def test_thousands_of_mistakes_and_classes_stay_small(mnist):
    np.savez("many.npz", x=mnist[2], y=np.arange(10_000) % 3000)
    output(
        "compare",
        "--train",
        "many.npz",
        "--leave-one-out",
        "-t",
        "sum",
        "-k",
        50,
        "--report",
        "report.html",
    )
    assert Path("report.html").stat().st_size < 600_000


def test_a_report_of_mnist_changes_no_output_and_may_have_no_mistakes():
    assert output("mnist", "-n", 5, "--report", "report.html") == "full 1 5 5 0 0\n"
    page = Path("report.html").read_text(encoding="utf-8")
    assert "0 of 5 images wrong" in page
    assert "digits_knn" not in page
