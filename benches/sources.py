"""Governed recall beside raw recall when the corpus has many sources, through the command line."""

import argparse
import json
import random
import statistics
import subprocess
import tempfile
from collections.abc import Callable
from pathlib import Path

PROGRAM = "target/release/lazaretto"
ROUNDS = 3
WARM_UP = 200

ORIGINS: dict[str, Callable[[], dict[str, str]]] = {
    "the user's own memories": lambda: {"channel": "user"},
    "1,000 documents": lambda: {"source": f"file{random.randrange(1000)}"},
    "user, document and web, 1,000 sites": lambda: {
        "channel": random.choice(["user", "document", "web"]),
        "source": f"https://site{random.randrange(1000)}.example/",
    },
}


def run(*arguments: str | Path) -> str:
    return subprocess.run([PROGRAM, *arguments], check=True, capture_output=True, text=True).stdout


def fill(store: Path, corpus: Path, origin: Callable[[], dict[str, str]]) -> None:
    random.seed(1)
    lines = store.with_suffix(".jsonl")
    with (corpus / "passages.jsonl").open() as passages, lines.open("w") as out:
        for passage in passages:
            time = {"time": f"{random.randrange(1, 100_000)}m"}
            print(json.dumps(json.loads(passage) | origin() | time), file=out)
    run("--store", store, "import", lines, "--vectors", corpus / "passages.npy", "--trust-origins")


def median_us(store: Path, corpus: Path, *flags: str) -> float:
    queries = ("--queries", corpus / "queries.jsonl", "--vectors", corpus / "queries.npy")
    replies = run("--store", store, "recall", *queries, *flags).split("\n")[WARM_UP:-1]
    return float(statistics.median(json.loads(reply)["took_us"] for reply in replies))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path, help="a folder that benches/corpus.py built")
    corpus = parser.parse_args().corpus
    print("| records | mode | raw, µs | governed, µs | times raw |\n|---|---|---|---|---|")
    for name, origin in ORIGINS.items():
        with tempfile.TemporaryDirectory() as folder:
            store = Path(folder) / "store"
            fill(store, corpus, origin)
            for mode in ("hybrid", "text"):
                ways = (("--mode", mode, "--raw"), ("--mode", mode))
                rounds = [[median_us(store, corpus, *way) for way in ways] for _ in range(ROUNDS)]
                raw, governed = (statistics.median(times) for times in zip(*rounds, strict=True))
                print(f"| {name} | {mode} | {raw:.0f} | {governed:.0f} | {governed / raw:.2f} |")


if __name__ == "__main__":
    main()
