"""Times each feature through Python, the command line, MCP and HTTP, one factor at a time.

Run it as `python -m benches.sweep CORPUS`. Stores are kept in CORPUS/sweep, and each case works on
a copy. The base case is English, 384 dimensions, one tenant, freshly imported and idle.
"""

import argparse
import multiprocessing
import os
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from lazaretto import Lazaretto

from ..agents import copy_of
from ..timing import cause, own_process
from . import features, stores, tables
from .cases import Case, Material, cases
from .interfaces import INTERFACES
from .memory import watched

BOUND_TO_A_TENANT = ("mcp", "http")


@contextmanager
def busy(case: Case, folder: Path, store: Path) -> Iterator[None]:
    if not case.writer:
        yield
        return
    context = multiprocessing.get_context("spawn")
    writes, merges = context.Value("q", 0), context.Value("q", 0)
    arguments = (folder, store, case.merge, writes, merges)
    writer = context.Process(target=stores.keep_busy, args=arguments)
    writer.start()
    try:
        while writer.is_alive() and not writes.value:
            time.sleep(stores.PAUSE)
        started = time.perf_counter()
        yield
        if not writer.is_alive():
            raise ChildProcessError("the writer ended early")
        rate = writes.value / (time.perf_counter() - started)
        print(f"\nAnother process made {rate:.0f} writes a second and {merges.value} compactions.")
    finally:
        writer.terminate()
        writer.join()


def time_calls(
    result: tables.Result, folder: Path, store: Path, options: argparse.Namespace
) -> None:
    """All reads come first, so that every interface reads the same store."""
    case = result.case
    names = [it for it in options.interfaces if case.tenants == 1 or it not in BOUND_TO_A_TENANT]
    for phase in ("reads", "changes"):
        for name in names:
            job = (case, folder, store, options.program, name, options.seconds, phase == "reads")
            with own_process() as process:
                try:
                    measured = process.submit(features.measure, *job).result()
                except features.FAILURES as error:
                    measured = features.Measured({phase: cause(error)})
            result.add(name, phase, measured)


def time_bulk(result: tables.Result, store: Path, options: argparse.Namespace) -> None:
    """Through the command line only, since a call's overhead is nothing beside these."""
    tenant = result.case.tenant(0)
    commands: dict[str, list[str | Path]] = {
        "export, of one tenant" if tenant else "export": [
            *("export", store.with_name("export.arrow")),
            *(("--tenant", tenant) if tenant else ()),
        ],
        "compact": ["compact"],
    }
    for name, command in commands.items():
        try:
            whole = [options.program, "--store", store, *command]
            result.bulk[name] = watched(whole, options.bulk_seconds, stores.PAUSE)
        except OSError as error:
            result.bulk[name] = cause(error)


def run(case: Case, options: argparse.Namespace) -> tables.Result:
    folder, result = options.corpus / "sweep" / case.stored, tables.Result(case)
    material = Material(case, options.corpus, options.chinese)
    rebuild = options.rebuild and not case.writer
    result.bulk["import and index"] = stores.prepared(material, folder, options.program, rebuild)
    if not options.build_only:
        with copy_of(folder / "store") as scratch:
            store = scratch / "store"
            with Lazaretto(store) as memory:
                stats = memory.stats()
            size = stats.bytes / case.records
            print(f"\nSegments: {stats.segments}. Bytes for each record imported: {size:,.0f}.")
            with busy(case, folder, store):
                time_calls(result, folder, store, options)
            tables.show_calls(result)
            if options.bulk_seconds and not case.writer:
                time_bulk(result, store, options)
    if not case.writer:
        tables.show_bulk(result.bulk)
    return result


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add, names = parser.add_argument, list(cases(1000))
    add("corpus", type=Path, help="a folder that benches/corpus.py built")
    add("--program", type=Path, default=Path("target/release/lazaretto"))
    add("--chinese", type=Path, help="a folder with Chinese in JSON, Markdown or text files")
    add("--cases", nargs="+", choices=names, default=names)
    add("--interfaces", nargs="+", choices=INTERFACES, default=list(INTERFACES))
    add("--records", type=int, default=100_000, help="of the base case; `large` has ten times")
    add("--seconds", type=float, default=0.3, help="for each feature through each interface")
    add("--bulk-seconds", type=float, default=120, help="most for an export or compact; 0 skips")
    add("--build-only", action="store_true", help="build the stores, and stop")
    add("--rebuild", action="store_true", help="ignore the stores that are cached")
    options = parser.parse_args()
    if options.records < 1000:
        parser.error("--records must be 1000 or more")
    options.program = options.program.resolve()
    for name in [it for it in os.environ if it.startswith("LAZARETTO_")]:
        del os.environ[name]
    results = {}
    for name in options.cases:
        case = cases(options.records)[name]
        print(f"\n### {name}: {case.stored}", flush=True)
        try:
            results[name] = run(case, options)
        except features.FAILURES as error:
            print(f"\n{cause(error)}", flush=True)
    if not options.build_only:
        print("\n### Side by side")
        if "python" in options.interfaces:
            tables.show_factors(results)
        if {"base", "large"} <= results.keys():
            tables.show_growth(results["base"], results["large"])


if __name__ == "__main__":
    main()
