"""Fit the weights in rust/core/src/picture/costs.rs: `python benches/fit_costs.py FOLDER`.

They are the weights under which the labels of the folder's `fit` part are likeliest. The script
writes them into that file; build again to use them. See `labelled.py` for FOLDER.
"""

import re
import sys
from contextlib import suppress
from pathlib import Path

import numpy as np
from labelled import labelled_sets
from paths import Paths, edges
from scipy import optimize
from variations import bent, printed_word, side_by_side

from digits_knn import _core
from digits_knn.pictures import decode, find_writing
from digits_knn.reading.judge import bundled_judge

COSTS = Path(__file__).parents[1] / "rust/core/src/picture/costs.rs"
TERM = re.compile(r'\("([^"]+)", (-?[\d.]+),')
# How much a picture of each kind counts. A page is left out: its label is seldom met exactly.
IMPORTANCE = {"digits": 0.5, "numbers": 1.0, "others": 0.7}
MADE_UP = 0.25
# A label with less chance is taken to be wrong, and no longer pulls at the weights.
WRONG_LABEL = 0.002
SHRINKAGE = 0.02
# In a picture with more, the weight of a path may be too small for a float.
MAX_PARTS = 50


def examples(sets, random):
    """Pictures, each with its digits and its importance."""
    marks = {"digits": [], "letters": []}
    for name, labels in sets.items():
        kind, _, own = name.partition("/")
        copies = 3 if len(labels) > 50 else 6
        for file, label in labels.items() if kind in IMPORTANCE else ():
            picture = decode(file).image.convert("L")
            marks.get(kind, marks.get(own, [])).append((picture, label))
            for copy in range(copies):
                yield bent(picture, random) if copy else picture, label, IMPORTANCE[kind] / 3

    pairs, mixed, words = ["digits"] * 2, ["digits"] * 3 + ["letters"], ["letters"] * 3
    for kinds in [pairs] * 400 + [mixed] * 60 + [words] * 40:
        chosen = [
            marks[kind][random.integers(len(marks[kind]))] for kind in random.permutation(kinds)
        ]
        pictures, labels = zip(*chosen, strict=True)
        gaps = (-0.08, 0.15) if kinds is pairs else (0, 0.3)
        with suppress(ValueError):
            yield side_by_side(pictures, gaps, random), "".join(labels), MADE_UP
    yield from ((printed_word(random), "", MADE_UP) for _ in range(60))


class Likelihood:
    def __init__(self, examples, names):
        judge, every, right, measures, importances = bundled_judge(None), [], [], [], []
        for picture, label, importance in examples:
            try:
                sheet = find_writing(decode(picture)).sheet
            except ValueError:  # It is refused, whatever the weights.
                continue
            steps = _core.itemised_steps(sheet, judge.digits.core, judge.others.core)
            if steps[-1][0] >= MAX_PARTS:
                continue
            every.append(edges(steps))
            right.append(edges(steps, label))
            terms = ({name: measure for name, _, measure in step[3]} for step in steps)
            measures.append(np.array([[own.get(name, 0) for name in names] for own in terms]))
            importances.append(importance)
        self.steps = np.array([len(own) for own in measures])
        self.every, self.right = Paths(every, self.steps), Paths(right, self.steps)
        self.measures, self.importances = np.vstack(measures), np.array(importances)

    def loss(self, weights):
        """Minus the logarithm of the labels' chance, and its gradient."""
        steps = np.exp(-self.measures @ weights)
        (every, any_way), (right, right_way) = self.every.sums(steps), self.right.sums(steps)
        chances = right / every + WRONG_LABEL
        pulls = np.repeat(self.importances / (chances * every), self.steps)
        slopes = pulls * (right_way - any_way * np.repeat(right / every, self.steps))
        loss = -self.importances @ np.log(chances) + SHRINKAGE * weights @ weights
        return loss, slopes @ self.measures + 2 * SHRINKAGE * weights


if __name__ == "__main__":
    source = COSTS.read_text()
    old = {name: float(weight) for name, weight in TERM.findall(source)}
    sets = labelled_sets(Path(sys.argv[1]), "fit")
    likelihood = Likelihood(examples(sets, np.random.default_rng(0)), old)
    start = np.array(list(old.values()))
    with np.errstate(over="raise", invalid="raise"):
        best = optimize.minimize(likelihood.loss, start, jac=True, method="L-BFGS-B", tol=1e-7)
    new = dict(zip(old, best.x.round(2), strict=True))
    COSTS.write_text(TERM.sub(lambda term: f'("{term[1]}", {new[term[1]]},', source))
    print(f"The loss went from {likelihood.loss(start)[0]:.1f} to {best.fun:.1f}.")
