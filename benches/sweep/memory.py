"""A process's peak memory, sampled from Linux's /proc, with the heap apart from mapped files."""

import os
import re
import subprocess
import tempfile
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path


@dataclass
class Peak:
    """Resident megabytes."""

    heap: float = 0.0
    mapped: float = 0.0

    def sample(self, pid: int) -> None:
        with suppress(OSError):
            status = Path(f"/proc/{pid}/status").read_text()
            if sizes := re.search(r"RssAnon:\s*(\d+) kB\nRssFile:\s*(\d+)", status):
                heap, mapped = (int(it) * 1024 / 1e6 for it in sizes.groups())
                self.heap, self.mapped = max(self.heap, heap), max(self.mapped, mapped)


def watched(
    command: Sequence[str | Path], seconds: float, pause: float, peak: Peak | None = None
) -> dict[str, float]:
    """Runs a command to its end, and gives its seconds, CPU seconds and peak memory."""
    peak, before, started = peak or Peak(), os.times(), time.perf_counter()
    with (
        tempfile.TemporaryFile("w+") as errors,
        subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=errors) as process,
    ):
        while process.poll() is None:
            peak.sample(process.pid)
            if time.perf_counter() - started > seconds:
                process.kill()
                raise TimeoutError(f"stopped after {seconds:g} s")
            time.sleep(pause)
        if process.returncode:
            errors.seek(0)
            raise ChildProcessError(errors.read() or f"status {process.returncode}")
    wall, after = time.perf_counter() - started, os.times()
    cpu = after.children_user + after.children_system
    cpu -= before.children_user + before.children_system
    return {"s": wall, "cpu": cpu, "heap": peak.heap, "mapped": peak.mapped}
