"""The corpus as peers take it, the right answers, and the settings that all of them share."""

import json
import os
import re
from collections.abc import Iterator, Sequence
from functools import cached_property
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

Vectors = NDArray[np.float32]
Rows = Sequence[int]

K = 10
M = 16
EF_CONSTRUCTION = 100
RECALL = 0.98
THREADS = os.cpu_count() or 1
LOTS = 1000
BATCH = 1000

OUR_STOP_WORDS = Path(__file__).parents[2] / "index/src/text/stop_words.rs"


def lot(row: int) -> int:
    """A filter that hides the lots below some number hides rows at random: they are shuffled."""
    return row % LOTS


class Data:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.passages: Vectors = np.load(folder / "passages.npy", mmap_mode="r")
        self.vectors: Vectors = np.load(folder / "queries.npy")
        self.queries = self.column("queries.jsonl", "query")

    def column(self, file: str, field: str) -> list[str]:
        with (self.folder / file).open(encoding="utf-8") as lines:
            return [json.loads(line)[field] for line in lines]

    @cached_property
    def texts(self) -> list[str]:
        return self.column("passages.jsonl", "text")

    @cached_property
    def keywords(self) -> list[str]:
        """Each query without syntax, or the words that we leave out. Peers get this for free."""
        stop = set(re.findall(r'"(\w+)"', OUR_STOP_WORDS.read_text(encoding="utf-8")))
        words = (re.findall(r"[^\W_]+", query.lower()) for query in self.queries)
        return [" ".join(it for it in each if it not in stop) or "none" for each in words]

    def batches(self) -> Iterator[range]:
        count = len(self.passages)
        return (range(start, min(start + BATCH, count)) for start in range(0, count, BATCH))

    def truth(self, hidden: int = 0) -> list[list[int]]:
        """Each query's nearest rows outside the first `hidden` lots, by exact float32 search."""
        path = self.folder / "peers" / f"truth-{hidden}.json"
        if not path.exists():
            rows = np.array([row for row in range(len(self.passages)) if lot(row) >= hidden])
            scores = self.vectors @ self.passages[rows].T
            nearest = np.argpartition(-scores, min(K, len(rows)) - 1)[:, :K]
            path.write_text(json.dumps(rows[nearest].tolist()))
        truth: list[list[int]] = json.loads(path.read_text())
        return truth


def recall(found: Sequence[Rows], truth: Sequence[Rows]) -> float:
    """Over as many queries as were answered."""
    pairs = list(zip(found, truth, strict=False))
    hits = sum(len(set(rows[:K]) & set(wanted)) for rows, wanted in pairs)
    return hits / sum(len(wanted) for _, wanted in pairs)
