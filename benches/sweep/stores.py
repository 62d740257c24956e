"""Builds and caches each case's store, wears it, and keeps it busy."""

import json
import math
import shutil
import threading
import time
from itertools import count
from multiprocessing.sharedctypes import Synchronized
from pathlib import Path
from typing import Any

import numpy as np

from lazaretto import Lazaretto

from ..peers.ours import POLICY
from ..timing import start_as_child
from .cases import SOURCE, Material
from .memory import watched

PAUSE = 0.01
CHURN_BATCH = 1000
WRITES_A_SECOND = 500


def is_stable(row: int) -> bool:
    """Whether churn leaves a record of this ref in use."""
    return row % 10 < 8


def write_files(material: Material, folder: Path) -> None:
    shape = (material.case.records, material.case.dimensions)
    vectors = np.lib.format.open_memmap(folder / "records.npy", "w+", np.float32, shape)
    start = 0
    with (folder / "records.jsonl").open("w", encoding="utf-8") as lines:
        for records, block in material.blocks():
            lines.writelines(json.dumps(it, ensure_ascii=False) + "\n" for it in records)
            vectors[start : start + len(block)] = block
            start += len(block)
    vectors.flush()


def churn(material: Material, store: Path) -> None:
    """Replaces half of the records and forgets a tenth, in batches, and holds one in 500."""
    with Lazaretto(store) as memory:
        for records, vectors in material.blocks():
            for start in range(0, len(records), CHURN_BATCH):
                span = slice(start, start + CHURN_BATCH)
                batch: list[Any] = records[span]
                memory.remember_many(batch[::2], vectors=vectors[span][::2])
                lost, held = ([memory.get(it["ref"]) for it in batch[n::10]] for n in (9, 8))
                memory.forget([it.id for it in lost if it])
                for record in filter(None, held[::50]):
                    memory.quarantine(record.id, reason="churn")
        memory.settle()


def prepared(material: Material, folder: Path, program: Path, rebuild: bool) -> dict[str, float]:
    """Leaves `store` and the queries in the folder, and gives what the import cost."""
    notes, store = folder / "built.json", folder / "store"
    if rebuild or not notes.exists():
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir(parents=True)
        texts, vectors = material.queries()
        (folder / "queries.json").write_text(json.dumps(texts))
        np.save(folder / "queries.npy", vectors)
        write_files(material, folder)
        (folder / "policy.yaml").write_text(POLICY)
        ours: list[str | Path] = [program, "--store", store]
        embedder = f"--embedder=external:{material.case.dimensions}"
        init = [*ours, "init", embedder, "--policy", folder / "policy.yaml"]
        watched(init, math.inf, PAUSE)
        lines, rows = folder / "records.jsonl", folder / "records.npy"
        load = [*ours, "import", lines, "--vectors", rows, "--trust-origins"]
        cost = watched(load, math.inf, PAUSE)
        lines.unlink()
        rows.unlink()
        if material.case.churned:
            churn(material, store)
        notes.write_text(json.dumps(cost))
    return dict(json.loads(notes.read_text()))


def keep_busy(
    folder: Path, store: Path, merge: bool, writes: "Synchronized[int]", merges: "Synchronized[int]"
) -> None:
    """Writes at a steady rate until it is ended. With `merge`, it also compacts without a pause."""
    start_as_child()
    texts = json.loads((folder / "queries.json").read_text())
    vectors = np.load(folder / "queries.npy")
    memory = Lazaretto(store)

    def compact() -> None:
        while True:
            memory.forget(memory.remember("A note to forget.", vector=vectors[0]).id)
            memory.compact()
            merges.value += 1

    if merge:
        threading.Thread(target=compact, daemon=True).start()
    noise, started = np.random.default_rng(3), time.perf_counter()
    for number in count():
        first, second = noise.integers(len(texts), size=2)
        text, vector = f"{texts[first]} {texts[second]}", vectors[first] + vectors[second]
        memory.remember(text, vector=vector, channel="document", source=f"{SOURCE}-later")
        writes.value += 1
        time.sleep(max(0, started + number / WRITES_A_SECOND - time.perf_counter()))
