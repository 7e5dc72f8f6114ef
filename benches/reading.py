"""Reading pictures, beside RapidOCR: `python benches/reading.py FOLDER [all|fit|held-out]`.

See `labelled.py` for FOLDER, and docs/pictures.md for the results.
"""

import json
import subprocess
import sys
from functools import partial
from pathlib import Path
from statistics import mean

from labelled import digits, labelled_sets
from rapidocr import RapidOCR
from timing import duration, header, race, row

from digits_knn.reading import SURE


def answers(command, files):
    """As a whole process. A refused picture has no answer."""
    arguments = [sys.executable, "-m", "digits_knn", command, "--json", *files]
    printed = subprocess.run(arguments, capture_output=True, text=True).stdout
    return {answer["path"]: answer for answer in json.loads(printed or "[]")}


def peer_texts(engine, files, is_page):
    """A lone number is quicker and more often right without the search for lines."""
    results = (engine(file, use_det=is_page, use_cls=False, use_rec=True) for file in files)
    return [digits("".join(result.txts or ())) for result in results]


def edits(a, b):
    costs = list(range(len(b) + 1))
    for i, x in enumerate(a, 1):
        before, costs = costs, [i]
        for j, y in enumerate(b, 1):
            costs.append(min(before[j] + 1, costs[-1] + 1, before[j - 1] + (x != y)))
    return costs[-1]


def score(texts, labels, is_page):
    if is_page:
        return f"{sum(map(edits, texts, labels)) / sum(map(len, labels)):.1%} digit errors"
    return f"{mean(map(str.__eq__, texts, labels)):.1%} right"


def single_digits(sets):
    header("Set", "Pictures", "Right", "Wrong", "Refused")
    for name, labels in sets.items():
        found = answers("predict", labels)
        is_digit = name.startswith("digits")
        right = sum(is_digit and str(found[file]["digit"]) == labels[file] for file in found)
        counts = (right, len(found) - right, len(labels) - len(found))
        row(name, len(labels), *(f"{count / len(labels):.1%}" for count in counts))


def numbers(sets):
    engine = RapidOCR(params={"Global.log_level": "error"})
    header("Set", "Pictures", "digits-knn", "RapidOCR", "Sure", "Right when sure")
    for name, labels in sets.items():
        is_page, found = name.startswith("pages"), answers("read", labels)
        ours = {file: digits(found[file]["text"]) if file in found else "" for file in labels}
        texts = (ours.values(), peer_texts(engine, labels, is_page))
        sure = [ours[file] == labels[file] for file in found if found[file]["confidence"] >= SURE]
        scores = (score(each, labels.values(), is_page) for each in texts)
        shares = (f"{len(sure) / len(labels):.1%}", f"{mean(sure):.1%}") if sure else ("0%", "")
        row(name, len(labels), *scores, *shares)


def times(sets):
    """Ours includes starting Python and fitting; RapidOCR's engine is already loaded."""
    engine = RapidOCR(params={"Global.log_level": "error"})
    header("Batch", "digits-knn, each", "RapidOCR, each", "Ratio")
    for kind in ("numbers", "pages"):
        files = [file for name in sets if name.startswith(kind) for file in sets[name]]
        peer = {"RapidOCR": partial(peer_texts, engine, files, kind == "pages")}
        ours, theirs = race(partial(answers, "read", files), peer, rounds=2)
        each = (duration(seconds / len(files)) for seconds in (ours, theirs["RapidOCR"]))
        row(f"{len(files)} {kind}", *each, f"**{theirs['RapidOCR'] / ours:.3g}x**")


if __name__ == "__main__":
    folder, part = Path(sys.argv[1]), [*sys.argv[2:], "held-out"][0]
    sets = labelled_sets(folder, part)
    single_digits(sets)
    numbers({name: sets[name] for name in sets if name.startswith(("numbers", "pages"))})
    times(labelled_sets(folder, "all"))
