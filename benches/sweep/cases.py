"""The cases, and the records and queries of each."""

import json
import random
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from ..peers.data import Data, Vectors

SOURCE = "corpus"
TAGS, LOTS = 10, 100
QUERY_CHARACTERS = 20
BLOCK = 20_000


@dataclass(frozen=True)
class Case:
    records: int
    chinese: bool = False
    dimensions: int = 384
    tenants: int = 1
    churned: bool = False
    writer: bool = False
    merge: bool = False

    @property
    def stored(self) -> str:
        """Cases that differ only in what runs beside them share a store."""
        language, age = "zh" if self.chinese else "en", "churned" if self.churned else "fresh"
        return f"{self.records}-{language}-{self.dimensions}-{self.tenants}-{age}"

    def tenant(self, row: int) -> str | None:
        return f"t{row % self.tenants}" if self.tenants > 1 else None


def cases(records: int) -> dict[str, Case]:
    base = Case(records)
    return {
        "base": base,
        "small": Case(min(1000, records)),
        "large": Case(10 * records),
        "chinese": replace(base, chinese=True),
        "wide": replace(base, dimensions=1536),
        "tenants": replace(base, tenants=records // 10),
        "churned": replace(base, churned=True),
        "writer": replace(base, writer=True),
        "merge": replace(base, writer=True, merge=True),
    }


def strings(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, list | dict):
        for item in value.values() if isinstance(value, dict) else value:
            yield from strings(item)


def chinese_sentences(folder: Path) -> list[str]:
    """From every JSON, Markdown and text file in the folder, those that are mostly Chinese."""
    found: dict[str, None] = {}
    for path in sorted(folder.rglob("*")):
        if path.suffix in (".json", ".md", ".txt"):
            text = path.read_text(encoding="utf-8-sig", errors="replace")
            for part in strings(json.loads(text)) if path.suffix == ".json" else [text]:
                for sentence in part.splitlines() if "。" in part else ():
                    found |= dict.fromkeys(re.findall(r"[^。]{20,200}。", sentence))
    sentences = [it.strip() for it in found if len(re.findall("[一-鿿]", it)) > len(it) / 2]
    if not sentences:
        raise ValueError(f"{folder} has no Chinese sentences")
    return sentences


class Material:
    """Past the corpus's end, each record joins halves of two passages and mixes their vectors.

    Chinese records keep the English vectors, and wide vectors are the narrow ones rotated into more
    dimensions. Both cost what real ones do, but say nothing of the quality of recall.
    """

    def __init__(self, case: Case, corpus: Path, chinese: Path | None) -> None:
        self.case, self.data, self.chinese = case, Data(corpus), chinese

    @cached_property
    def sentences(self) -> list[str]:
        if self.chinese is None:
            raise ValueError("give --chinese FOLDER")
        return chinese_sentences(self.chinese)

    def widened(self, vectors: Vectors) -> Vectors:
        shape = (self.case.dimensions, vectors.shape[1])
        if shape[0] == shape[1]:
            return vectors
        basis = np.linalg.qr(np.random.default_rng(1).standard_normal(shape))[0]
        return np.asarray(vectors @ basis.T.astype(np.float32), np.float32)

    def queries(self) -> tuple[list[str], Vectors]:
        texts = self.data.queries
        if self.case.chinese:
            picked = random.Random(2).choices(self.sentences, k=len(texts))
            texts = [it[-QUERY_CHARACTERS:] for it in picked]
        return texts, self.widened(self.data.vectors)

    def blocks(self) -> Iterator[tuple[list[dict[str, Any]], Vectors]]:
        rng, count = random.Random(1), len(self.data.passages)
        for start in range(0, self.case.records, BLOCK):
            rows = range(start, min(start + BLOCK, self.case.records))
            pairs = [(row % count, row if row < count else rng.randrange(count)) for row in rows]
            first, second = np.array(pairs).T
            mixed = self.data.passages[first] + self.data.passages[second]
            mixed /= np.linalg.norm(mixed, axis=1, keepdims=True)
            texts = [self.text(rng, *pair) for pair in pairs]
            yield list(map(self.record, rows, texts)), self.widened(mixed)

    def text(self, rng: random.Random, first: int, second: int) -> str:
        if self.case.chinese:
            return "".join(rng.choices(self.sentences, k=rng.randint(2, 3)))
        head, tail = self.data.texts[first].split(), self.data.texts[second].split()
        return " ".join(head[: len(head) // 2] + tail[len(tail) // 2 :])

    def record(self, row: int, text: str) -> dict[str, Any]:
        labels = {"tags": [f"tag{row % TAGS}"], "meta": {"lot": row % LOTS}}
        tenant = {"tenant": self.case.tenant(row)} if self.case.tenants > 1 else {}
        origin = {"channel": "document", "source": SOURCE}
        return {"text": text, "ref": str(row)} | origin | labels | tenant
