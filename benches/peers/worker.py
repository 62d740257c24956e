"""One contestant in a process of its own, so that a crash or a thread pool harms no other.

An engine has `build` and `open`, and whichever other methods it can. Its index, the time that it
took to build and the recall of each ef that was tried are kept in the corpus folder.
"""

import json
import os
import re
import shutil
import time
from collections.abc import Callable, Iterator
from functools import partial
from itertools import count, islice
from pathlib import Path
from typing import Any

from ..timing import Call, timed
from . import databases, graphs, ours, text_engines
from .data import RECALL, Data, Rows, recall

OURS = "Lazaretto"
GRAPHS: dict[str, partial[Any]] = {
    "faiss SQ8 L2": partial(graphs.Faiss, "SQ8", "METRIC_L2"),
    "faiss SQ8 dot": partial(graphs.Faiss, "SQ8", "METRIC_INNER_PRODUCT"),
    "faiss flat": partial(graphs.Faiss, "Flat", "METRIC_INNER_PRODUCT"),
    "hnswlib": partial(graphs.Hnswlib),
    "USearch f16": partial(graphs.USearch, "f16", "ip"),
    "USearch i8": partial(graphs.USearch, "i8", "cos"),
}
STORES: dict[str, type] = {
    OURS: ours.Ours,
    "Qdrant Edge": databases.Qdrant,
    "zvec": databases.Zvec,
    "LanceDB": databases.Lance,
    "Chroma": databases.Chroma,
    "Tantivy": text_engines.Tantivy,
    "SQLite FTS5": text_engines.Sqlite,
    "bare sync": text_engines.BareSync,
}
LADDER = (24, 48, 96, 192, 384, 768)
CHANGES = 300

Curve = list[tuple[int, float]]


def home(name: str, corpus: Path) -> Path:
    return corpus / "peers" / re.sub(r"\W", "-", name.lower())


def tuned(recall_at: Callable[[int], float]) -> Curve:
    """Recall at each ef. The first is the least, within 4%, that reaches the goal, else the last."""
    ladder = [(ef, recall_at(ef)) for ef in LADDER]
    best = next((it for it in ladder if it[1] >= RECALL), ladder[-1])
    low = best[0] // 2
    while best[1] >= RECALL and best[0] - low > max(1, best[0] // 25):
        middle = (low + best[0]) // 2
        if (found := recall_at(middle)) >= RECALL:
            best = (middle, found)
        else:
            low = middle
    return [best, *(it for it in ladder if it != best)]


class Worker:
    def __init__(self, name: str, corpus: Path) -> None:
        self.name, self.data = name, Data(corpus)
        self.engine = (GRAPHS[name] if name in GRAPHS else STORES[name])()
        self.home = home(name, corpus)
        self.turns = count()
        self.rows = count()

    def prepare(self, rebuild: bool) -> dict[str, Any]:
        """Builds what is not cached. Ours never is, since the package may have changed."""
        index, notes = self.home / "index", self.home / "built.json"
        if not rebuild and self.name != OURS and notes.exists():
            self.engine.open(self.data, index)
            return dict(json.loads(notes.read_text()))
        shutil.rmtree(self.home, ignore_errors=True)
        index.mkdir(parents=True)
        assert len(self.data.texts) == len(self.data.passages.sum(axis=1)), "read before timing"
        wall, cpu = time.perf_counter(), time.process_time()
        self.engine.build(self.data, index)
        built: dict[str, Any] = {"s": time.perf_counter() - wall, "cpu": time.process_time() - cpu}
        if hasattr(self.engine, "save"):
            self.engine.save(index)
        blocks = sum(file.stat().st_blocks for file in index.rglob("*"))
        built["bytes"] = blocks * 512 / len(self.data.texts)
        self.engine.open(self.data, index)
        if self.name == OURS:
            built["curve"] = [(it, self.recall_at(it)) for it in ours.EFFORTS]
        elif hasattr(self.engine, "vector") or self.name in GRAPHS:
            built["curve"] = tuned(self.recall_at)
        notes.write_text(json.dumps(built))
        return built

    def recall_at(self, ef: int) -> float:
        if self.name in GRAPHS:
            return recall(self.engine.batch(self.data.vectors, ef), self.data.truth())
        self.engine.tune(ef)
        return recall([self.engine.vector(it) for it in self.data.vectors], self.data.truth())

    def batch(self, ef: int) -> list[float]:
        (took,) = timed([partial(self.engine.batch, self.data.vectors, ef)], 0)
        return [took / len(self.data.vectors)]

    def tune(self, ef: int) -> None:
        self.engine.tune(ef)
        self.engine.vector(self.data.vectors[0])

    def hide(self, hidden: int) -> None:
        self.engine.hide(hidden)

    def query(self, kind: str, seconds: float) -> tuple[list[float], list[int]]:
        """Times and numbers of hits. It goes on from the last query, so none is asked soon again."""
        texts = self.data.queries if self.name == OURS else self.data.keywords
        columns: dict[str, list[Any]] = {"vector": [self.data.vectors], "text": [texts]}
        given = columns.get(kind, [texts, self.data.vectors])
        search = getattr(self.engine, kind)
        hits: list[int] = []

        def ask(*arguments: object) -> None:
            hits.append(len(search(*arguments)))

        calls = (partial(ask, *(it[turn % len(it)] for it in given)) for turn in self.turns)
        return timed(calls, seconds), hits

    def filtered(self, hidden: int, seconds: float, masks: bool) -> tuple[list[float], float]:
        """Times, and the recall of the queries that there was time for."""
        search = self.engine.vector if masks else partial(self.engine.filtered, hidden=hidden)
        found: list[Rows] = []

        def ask(vector: object) -> None:
            found.append(search(vector))

        search(self.data.vectors[-1])
        times = timed((partial(ask, it) for it in self.data.vectors), seconds)
        return times, recall(found, self.data.truth(hidden))

    def open_a_copy(self) -> None:
        """Changes must leave the cached index as it was."""
        shutil.rmtree(self.home / "copy", ignore_errors=True)
        copy = shutil.copytree(self.home / "index", self.home / "copy")
        os.sync()
        getattr(self.engine, "open_to_write", self.engine.open)(self.data, copy)

    def change(self, kind: str, seconds: float) -> list[float]:
        data = self.data

        def calls() -> Iterator[Call]:
            for row in self.rows:
                at = row % len(data.queries)
                new = (len(data.passages) + row, data.queries[at], data.vectors[at])
                old = (row * 7919 % len(data.passages),)
                yield partial(getattr(self.engine, kind), *(new if kind == "write" else old))

        return timed(islice(calls(), min(CHANGES, len(data.passages) // 20)), seconds)


_workers: dict[str, Worker] = {}


def serve(name: str, corpus: Path, method: str, *arguments: object) -> Any:
    """Runs in the contestant's process. Some engines' errors cannot be pickled."""
    try:
        if name not in _workers:
            _workers[name] = Worker(name, corpus)
        return getattr(_workers[name], method)(*arguments)
    except BaseException as error:
        raise RuntimeError(f"{type(error).__name__}: {error}") from error
