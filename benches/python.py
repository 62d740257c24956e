"""What Python adds to a ten-hit hybrid recall: a call's whole time, less the engine's `took_us`.

Each figure is a median in microseconds, and includes making the request and freeing the reply. The
passages are made of random words and vectors, since only the size of a reply matters here.
"""

import argparse
import statistics
import tempfile
import time
from collections.abc import Callable

import numpy as np

from lazaretto import Lazaretto
from lazaretto.types import Recalled

DIMENSIONS = 384
READS: dict[str, Callable[[Recalled], object]] = {
    "the call alone": lambda reply: None,
    "and `context`": lambda reply: reply.context,
    "and ten hits' `text`": lambda reply: [hit.text for hit in reply.hits],
    "and every field, by `to_dict`": Recalled.to_dict,
}


def measure(records: int, queries: int) -> None:
    random = np.random.default_rng(0)
    words = np.array(["".join(it) for it in random.choice(list("aeioubdklmnprst"), (5000, 6))])
    texts = [" ".join(row) for row in random.choice(words, (records, 45))]
    # As embeddings do, these fill few of their dimensions. Otherwise every search is a scan.
    spread, basis = (random.standard_normal(it) for it in ((records, 16), (16, DIMENSIONS)))
    vectors = (spread @ basis).astype(np.float32)
    picks = random.integers(records, size=queries)
    asked = [(" ".join(texts[pick].split()[:12]), vectors[pick]) for pick in picks]
    embedder = f"external:{DIMENSIONS}"
    with tempfile.TemporaryDirectory() as folder, Lazaretto(folder, embedder=embedder) as memory:
        memory.set_policy("recall: {abstain: false}")
        memory.remember_many(texts, vectors=vectors)
        memory.settle()
        assert all(len(memory.recall(q, vector=vector).hits) == 10 for q, vector in asked[:100])
        for name, read in READS.items():
            engine, added = [], []
            for query, vector in asked:
                started = time.perf_counter_ns()
                reply = memory.recall(query, vector=vector)
                read(reply)
                took_us = reply.took_us
                del reply
                added.append((time.perf_counter_ns() - started) / 1000 - took_us)
                engine.append(took_us)
            median = statistics.median
            print(f"| {records:,} | {name} | {median(engine):.0f} | {median(added):.1f} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--records", type=int, nargs="+", default=[1000, 100_000])
    parser.add_argument("--queries", type=int, default=2000)
    options = parser.parse_args()
    print("| records | work | engine, µs | Python adds, µs |\n|---|---|---|---|")
    for records in options.records:
        measure(records, options.queries)


if __name__ == "__main__":
    main()
