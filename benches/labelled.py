"""A folder of labelled pictures, and the part of it that settings may be fitted on.

The folder has `labels.tsv`, whose rows are a picture's path and its label, below a header. Pictures
are in `digits/SET`, `numbers/SET`, `pages/SET` and `others/SET`, and are named by their numbers.
"""

import re
from collections import defaultdict
from pathlib import Path


def part_of(file):
    """Every fourth picture is held out; of the Swiss scans, the second half."""
    number = int(Path(file).stem)
    return "fit" if (number <= 750 if "swiss" in file else number % 4) else "held-out"


def labelled_sets(folder, part):
    """For each set, the digits in each picture."""
    sets = defaultdict(dict)
    for line in (folder / "labels.tsv").read_text().splitlines()[1:]:
        file, label, *_ = line.split("\t")
        if part in ("all", part_of(file)):
            sets[file.rpartition("/")[0]][str(folder / file)] = digits(label)
    return sets


def digits(text):
    return re.sub(r"\D", "", str(text))
