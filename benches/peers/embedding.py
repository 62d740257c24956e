"""Times and checks Lazaretto's default embedding model beside ONNX Runtime.

Needs onnxruntime, tokenizers<1, huggingface_hub and numpy, and the crate's `serve` example:

    cargo build --release -p lazaretto-embed --example serve
    python benches/peers/embedding.py [--scifact FOLDER] [--sick FILE]

Both sides use every core they may run on, so `taskset` sets the number of threads.
"""

import argparse
import json
import os
import random
import statistics
import subprocess
import time
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime
from huggingface_hub import hf_hub_download
from numpy.typing import NDArray
from tokenizers import Tokenizer

Vectors = NDArray[np.float32]

ONNX_REPO = "Xenova/all-MiniLM-L6-v2"
MAX_TOKENS = 256
THREADS = len(os.sched_getaffinity(0))


class Lazaretto:
    """A running `serve` process, which ends when its input closes."""

    def __init__(self, binary: Path, *arguments: str) -> None:
        self.process = subprocess.Popen(
            [binary, *arguments], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
        )

    def ask(self, request: object) -> Any:
        assert self.process.stdin and self.process.stdout
        print(json.dumps(request), file=self.process.stdin, flush=True)
        return json.loads(self.process.stdout.readline())

    def embed(self, texts: list[str]) -> Vectors:
        return np.array(self.ask({"embed": texts}), np.float32).reshape(len(texts), -1)

    def seconds(self, texts: list[str]) -> float:
        """Includes tokenizing and pooling."""
        return float(self.ask({"time": texts}))


class Onnx:
    """One of the ONNX exports of the default model."""

    def __init__(self, file: str) -> None:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = THREADS
        self.session = onnxruntime.InferenceSession(hf_hub_download(ONNX_REPO, file), options)
        self.tokenizer = Tokenizer.from_file(hf_hub_download(ONNX_REPO, "tokenizer.json"))
        self.tokenizer.no_padding()
        self.tokenizer.enable_truncation(MAX_TOKENS)

    def inputs(self, texts: list[str]) -> dict[str, NDArray[np.int64]]:
        """The texts must have equally many tokens."""
        ids = np.array([self.tokenizer.encode(text).ids for text in texts], np.int64)
        return {"input_ids": ids, "attention_mask": ids * 0 + 1, "token_type_ids": ids * 0}

    def embed(self, texts: list[str]) -> Vectors:
        states = (self.session.run(None, self.inputs([text]))[0][0] for text in texts)
        means = np.array([state.mean(axis=0) for state in states], np.float32)
        means /= np.linalg.norm(means, axis=1, keepdims=True)
        return means

    def seconds(self, texts: list[str]) -> float:
        """Leaves out tokenizing and pooling."""
        inputs = self.inputs(texts)
        start = time.perf_counter()
        self.session.run(None, inputs)
        return time.perf_counter() - start


def texts_of(tokenizer: Tokenizer, count: int, tokens: int) -> list[str]:
    """Texts of exactly `tokens` tokens, the two special ones included."""
    words = sorted(word for word in tokenizer.get_vocab() if word.isascii() and word.isalpha())
    choose = random.Random(0).choices
    return [" ".join(choose(words, k=tokens - 2)) for _ in range(count)]


def report_speed(sides: dict[str, Lazaretto | Onnx], tokenizer: Tokenizer, rounds: int) -> None:
    for count, tokens in [(32, 48), (1, 16), (8, 256)]:
        texts = texts_of(tokenizer, count, tokens)
        times: dict[str, list[float]] = defaultdict(list)
        for _ in range(rounds):
            for name, side in sides.items():
                # ONNX Runtime's threads spin for a while after a run, and would slow the next side.
                time.sleep(0.1)
                times[name] += [1e3 * side.seconds(texts) for _ in range(3)]
        for name, ms in times.items():
            print(
                f"{count} x {tokens} tokens, {THREADS} threads, {name}: "
                f"best {min(ms):.2f} ms, median {statistics.median(ms):.2f} ms"
            )


def report_start(binary: Path, rounds: int) -> None:
    def milliseconds(model: str) -> float:
        start = time.perf_counter()
        request = b'{"time": ["where did we put the deployment keys?"]}\n'
        subprocess.run([binary, model], input=request, capture_output=True, check=True)
        return 1e3 * (time.perf_counter() - start)

    for model in ["default", "multilingual"]:
        median = statistics.median(milliseconds(model) for _ in range(rounds))
        print(f"start a process and embed a query, {model}: median {median:.1f} ms")


def report_scifact(folder: Path, embedders: dict[str, Callable[[list[str]], Vectors]]) -> None:
    """The first embedder is the reference for cosines."""

    def read(name: str) -> dict[str, str]:
        rows = map(json.loads, (folder / name).read_text().split("\n")[:-1])
        return {row["_id"]: f"{row.get('title', '')} {row['text']}".strip() for row in rows}

    corpus, queries = read("corpus.jsonl"), read("queries.jsonl")
    relevant = defaultdict(set)
    for line in (folder / "qrels/test.tsv").read_text().splitlines()[1:]:
        query, document, _ = line.split("\t")
        relevant[query].add(document)
    ids, gains = list(corpus), 1 / np.log2(np.arange(2, 12))
    reference = None
    for name, embed in embedders.items():
        passages = embed(list(corpus.values()))
        reference = passages if reference is None else reference
        best = np.argsort(-embed([queries[query] for query in relevant]) @ passages.T)[:, :10]
        ndcg = statistics.mean(
            float(gains @ [ids[row] in wanted for row in rows] / gains[: len(wanted)].sum())
            for rows, wanted in zip(best, relevant.values(), strict=True)
        )
        cosines = (passages * reference).sum(axis=1)
        print(
            f"SciFact, {name}: nDCG@10 {ndcg:.4f}, "
            f"cosine mean {cosines.mean():.4f}, lowest {cosines.min():.4f}"
        )


def report_sick(file: Path, judge: Lazaretto) -> None:
    rows = [line.split("\t") for line in file.read_text().splitlines()]
    entails = np.array(judge.ask([row[1:3] for row in rows]))[:, 0]
    labels = np.array([row[4] for row in rows])
    for threshold in [0.1, 0.5, 0.9]:
        shares = (
            f"{it} {np.mean(entails[labels == it] >= threshold):.1%}" for it in sorted({*labels})
        )
        print(f"SICK, entails >= {threshold}: {', '.join(shares)}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--serve", type=Path, default=Path("target/release/examples/serve"))
    parser.add_argument("--rounds", type=int, default=10)
    parser.add_argument("--scifact", type=Path, help="SciFact in BEIR's layout")
    parser.add_argument("--sick", type=Path, help="SICK pairs, without a header")
    arguments = parser.parse_args()

    ours = Lazaretto(arguments.serve)
    int8, f32 = Onnx("onnx/model_quantized.onnx"), Onnx("onnx/model.onnx")
    sides: dict[str, Lazaretto | Onnx] = {"ONNX f32": f32, "ONNX int8": int8, "Lazaretto": ours}
    report_speed(sides, f32.tokenizer, arguments.rounds)
    report_start(arguments.serve, arguments.rounds)
    if arguments.scifact:
        report_scifact(arguments.scifact, {name: side.embed for name, side in sides.items()})
    if arguments.sick:
        report_sick(arguments.sick, Lazaretto(arguments.serve, "default", "--entailment"))


if __name__ == "__main__":
    main()
