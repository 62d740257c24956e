"""Build the benchmark corpus: passages from Debian's documentation, queries, and their vectors.

Needs the Debian packages linux-doc-6.1, python3.11-doc and dict-gcide, and the Python packages
numpy, onnxruntime, tokenizers (1.0 or later) and huggingface_hub.

Writes passages.jsonl, passages.npy, queries.jsonl and queries.npy. Vectors are unit-length
float32, one row for each line.
"""

import argparse
import gzip
import json
import random
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np
import onnxruntime
from huggingface_hub import hf_hub_download
from numpy.typing import NDArray
from tokenizers import Tokenizer, Truncation

MANUALS = (
    Path("/usr/share/doc/linux-doc-6.1/html/_sources"),
    Path("/usr/share/doc/python3.11/html/_sources"),
)
DICTIONARY = Path("/usr/share/dictd/gcide.dict.dz")
PASSAGE_CHARACTERS = range(80, 601)
QUERIES = 1000
QUERY_WORDS = 12
SEED = 1

MODEL = "Xenova/all-MiniLM-L6-v2"
DIMENSIONS = 384
MAX_TOKENS = 256
BATCH = 32


def documents() -> Iterator[str]:
    """Yield every source text, in a fixed order."""
    for source in (*MANUALS, DICTIONARY):
        if not source.exists():
            raise SystemExit(
                f"{source} is missing: install linux-doc-6.1, python3.11-doc and dict-gcide"
            )
    for manual in MANUALS:
        for path in sorted(manual.rglob("*.txt")):
            yield path.read_text(encoding="utf-8", errors="replace")
    yield gzip.decompress(DICTIONARY.read_bytes()).decode(errors="replace")


def distinct_passages() -> list[str]:
    """Return the distinct paragraphs of a suitable length, with white space collapsed."""
    paragraphs = (
        " ".join(paragraph.split())
        for document in documents()
        for paragraph in re.split(r"\n\s*\n", document)
    )
    return list(dict.fromkeys(p for p in paragraphs if len(p) in PASSAGE_CHARACTERS))


def choose(count: int) -> tuple[list[str], list[str]]:
    """Return `count` passages, and queries cut from passages that were left out."""
    rng = random.Random(SEED)
    passages = distinct_passages()
    rng.shuffle(passages)
    queries: list[str] = []
    for passage in reversed(passages[count:]):
        words = passage.split()
        if len(words) >= QUERY_WORDS:
            start = rng.randrange(len(words) - QUERY_WORDS + 1)
            queries.append(" ".join(words[start : start + QUERY_WORDS]))
            if len(queries) == QUERIES:
                return passages[:count], queries
    raise SystemExit(f"{len(passages)} passages are too few for {count} and the queries")


def embed(texts: list[str]) -> NDArray[np.float32]:
    """Return mean-pooled unit vectors. Texts of like length share a batch, to save padding."""
    tokenizer = Tokenizer.from_file(hf_hub_download(MODEL, "tokenizer.json")).compile()
    options = onnxruntime.SessionOptions()
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    weights = hf_hub_download(MODEL, "onnx/model_quantized.onnx")
    model = onnxruntime.InferenceSession(weights, options)

    encodings = tokenizer.encode_batch(texts, padding=None, truncation=Truncation(MAX_TOKENS))
    tokens = [encoding.ids for encoding in encodings]
    by_length = sorted(range(len(texts)), key=lambda row: len(tokens[row]))
    vectors = np.empty((len(texts), DIMENSIONS), np.float32)
    for start in range(0, len(texts), BATCH):
        rows = by_length[start : start + BATCH]
        ids = np.zeros((len(rows), len(tokens[rows[-1]])), np.int64)
        attention = np.zeros_like(ids)
        for slot, row in enumerate(rows):
            ids[slot, : len(tokens[row])] = tokens[row]
            attention[slot, : len(tokens[row])] = 1
        inputs = {
            "input_ids": ids,
            "attention_mask": attention,
            "token_type_ids": np.zeros_like(ids),
        }
        states = model.run(None, inputs)[0]
        sums = np.einsum("btd,bt->bd", states, attention.astype(np.float32))
        vectors[rows] = sums / np.linalg.norm(sums, axis=1, keepdims=True)
    return vectors


def write_lines(path: Path, records: Iterable[dict[str, str]]) -> None:
    """Write one JSON object a line."""
    with path.open("w", encoding="utf-8") as file:
        for record in records:
            file.write(json.dumps(record, ensure_ascii=False) + "\n")


def main() -> None:
    """Build the corpus that the command line describes."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="where to write the corpus")
    parser.add_argument("count", type=int, nargs="?", default=100_000, help="how many passages")
    arguments = parser.parse_args()
    if arguments.count < 1:
        parser.error("count must be positive")
    folder: Path = arguments.folder
    folder.mkdir(parents=True, exist_ok=True)

    passages, queries = choose(arguments.count)
    records = ({"text": text, "ref": str(row)} for row, text in enumerate(passages))
    write_lines(folder / "passages.jsonl", records)
    write_lines(folder / "queries.jsonl", ({"query": query} for query in queries))
    np.save(folder / "queries.npy", embed(queries))
    np.save(folder / "passages.npy", embed(passages))


if __name__ == "__main__":
    main()
