"""The text mode with numpy and faiss. It checks nothing, and takes only perfectly regular input."""

import sys

import faiss
import numpy as np

SAMPLE_BYTES = 2 + 28 * 29


def samples(text, start):
    body = text.index(b"\n", start) + 1
    count = int(text[start:body])
    rows = np.frombuffer(text, np.uint8, count * SAMPLE_BYTES, body).reshape(count, -1)
    # Newlines pack to zeros in every sample, so they need not be cut out.
    codes = np.zeros((count, 128), np.uint8)
    codes[:, :102] = np.packbits(rows[:, 2:] == ord("#"), axis=1)
    return codes, rows[:, 0] - ord("0"), body + rows.size


text = sys.stdin.buffer.read()
training, labels, end = samples(text, 0)
queries, expected, _ = samples(text, end)
index = faiss.IndexBinaryFlat(1024)
index.add(training)
votes = labels[index.search(queries, 5)[1]]
counts = (votes[:, :, None] == votes[:, None, :]).sum(2)
answers = votes[np.arange(len(votes)), counts.argmax(1)]
print("\n".join(f"{a} {b}" for a, b in zip(expected.tolist(), answers.tolist(), strict=True)))
print(f"{100 * (answers == expected).mean():.4f}")
