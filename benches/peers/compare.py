"""Times Lazaretto beside its peers at equal recall, and prints each table when it is ready.

Run it as `python -m benches.peers.compare CORPUS`. Peers' indexes are kept in CORPUS/peers.
"""

import argparse
import os
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from functools import partial
from pathlib import Path

from ..timing import cause, row, table
from . import native
from .contestants import Contestant, report
from .data import LOTS, Data
from .from_python import SHARES, Match
from .plot import Curves, plot
from .worker import GRAPHS, OURS, STORES

NATIVE = {
    "tantivy": native.compare_text,
    "gates": native.compare_gates,
    "masks": native.compare_masks,
    "syncs": native.compare_syncs,
}
FROM_PYTHON = ("vector", "text", "hybrid", "filtered", "changes")
CASES = ("graphs", *NATIVE, *FROM_PYTHON)


class Run:
    def __init__(self, options: argparse.Namespace) -> None:
        self.options, self.data = options, Data(options.corpus)
        self.panels: dict[str, Curves] = {}

    def wants(self, name: str) -> bool:
        chosen = self.options.peers or [""]
        return name == OURS or any(name.lower().startswith(it.lower()) for it in chosen)

    @contextmanager
    def entered(self, *names: str) -> Iterator[list[Contestant]]:
        enter = partial(Contestant, corpus=self.data.folder, rebuild=self.options.rebuild)
        with ExitStack() as stack:
            yield [stack.enter_context(closing(enter(it))) for it in names if self.wants(it)]

    def build(self) -> None:
        table("built", "s", "CPU s", "ef and recall")
        for name in (*GRAPHS, *(it for it in STORES if it != OURS)):
            with self.entered(name) as peers:
                report(peers, lambda it: (it.built["s"], it.built["cpu"], it.curve[:1]))

    def draw(self, title: str, curves: Curves) -> None:
        if OURS in curves:
            self.panels[title] = curves
            (self.options.plot or self.data.folder / "recall.svg").write_text(plot(self.panels))

    def natively(self, cases: list[str]) -> None:
        start = partial(native.Speed, self.options.program, self.data.folder)
        with closing(start()) as ours:
            records, size = ours.loaded["records"], ours.loaded["bytes"]
            print(f"{records:,} records, imported in {ours.loaded['import_s']:.2f} s;", end=" ")
            print(f"{size / records:.0f} bytes each")
            ours.ask("mask 0.01")
            if "graphs" in cases:
                hnsw_rs = partial(start, "--hnsw-rs") if self.wants("hnsw_rs") else None
                with self.entered(*GRAPHS) as peers:
                    curves = native.compare_vectors(ours, peers, hnsw_rs, self.data)
                self.draw("Search alone, beside graph libraries", curves)
            for name, compare in NATIVE.items():
                if name in cases:
                    compare(ours)

    def from_python(self, cases: list[str]) -> None:
        with self.entered(*STORES) as contestants:
            match = Match(contestants, self.options.seconds)
            match.loads()
            for kind in ("vector", "text", "hybrid"):
                if kind in cases:
                    match.queries(kind)
            if "vector" in cases:
                self.draw("A whole call from Python, beside databases", match.curves())
            if "filtered" in cases:
                match.filters()
            if "changes" in cases:
                match.changes()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("corpus", type=Path, help="a folder that benches/corpus.py built")
    add("--program", type=Path, default=Path("target/release/speed"))
    add("--cases", nargs="+", choices=CASES, default=CASES)
    add("--peers", nargs="+", metavar="NAME", help="only those whose names start so")
    add("--seconds", type=float, default=2, help="for each measurement from Python")
    add("--plot", type=Path, help="where to write the plot, if not CORPUS/recall.svg")
    add("--build-only", action="store_true", help="build and tune the peers' indexes, and stop")
    add("--rebuild", action="store_true", help="ignore the indexes that are cached")
    options = parser.parse_args()
    os.environ |= {"ANONYMIZED_TELEMETRY": "False", "DO_NOT_TRACK": "1", "LANCEDB_LOG": "error"}
    run = Run(options)
    (options.corpus / "peers").mkdir(exist_ok=True)
    for share in (0, *SHARES):
        run.data.truth(round(share * LOTS))
    if options.build_only:
        run.build()
        return
    try:
        if set(options.cases) - set(FROM_PYTHON):
            run.natively(options.cases)
    except OSError as error:
        table("from Rust", "")
        row(OURS, cause(error))
    if set(options.cases) & set(FROM_PYTHON):
        run.from_python(options.cases)


if __name__ == "__main__":
    main()
