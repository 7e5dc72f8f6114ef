"""The ways to read many pictures, as paths through their steps, and the sums of their weights."""

import numpy as np


def edges(steps, label=None):
    """Rows of a step's first part, the state before it, the state after it, and its number.

    With a label, only the paths that spell it count: a state is then a part and the digits spelt.
    """
    counts, rows = 1 if label is None else len(label) + 1, []
    for number, (start, end, digit, _) in enumerate(steps):
        spells = label is not None and digit is not None
        for spelt in range(counts):
            if not spells or label[spelt : spelt + 1] == str(digit):
                rows.append((start, start * counts + spelt, end * counts + spelt + spells, number))
    return np.array(rows), (max(end for _, end, *_ in steps) + 1) * counts


class Paths:
    """From the `edges` of each picture, and how many steps each has."""

    def __init__(self, graphs, steps):
        graphs, states = zip(*graphs, strict=True)
        self.lasts = np.cumsum(states) - 1
        self.firsts = self.lasts + 1 - states
        offsets = zip(graphs, self.firsts, np.cumsum(steps) - steps, strict=True)
        every = np.vstack(
            [graph + np.array([0, state, state, step]) for graph, state, step in offsets]
        )
        # The edges that leave one part, in all the pictures, are taken together.
        self.layers = [every[every[:, 0] == part, 1:].T for part in np.unique(every[:, 0])]

    def sums(self, weights):
        """The weight of each picture's paths, and of the paths through each step."""
        before, after = np.zeros((2, self.lasts[-1] + 1))
        before[self.firsts] = after[self.lasts] = 1
        through = np.zeros_like(weights)
        for starts, ends, steps in self.layers:
            np.add.at(before, ends, before[starts] * weights[steps])
        for starts, ends, steps in reversed(self.layers):
            np.add.at(after, starts, weights[steps] * after[ends])
            np.add.at(through, steps, before[starts] * weights[steps] * after[ends])
        return before[self.lasts], through
