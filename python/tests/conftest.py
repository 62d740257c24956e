import subprocess
import sys
import textwrap

import pytest

from lazaretto import Lazaretto

POLICY = """
screening:
  rules:
    - {name: held, pattern: CANARY-HELD, tier: quarantine}
    - {name: blocked, pattern: CANARY-BLOCKED, tier: block}
"""


@pytest.fixture
def memory(tmp_path):
    with Lazaretto(tmp_path / "store", user="alice", embedder="none") as store:
        store.set_policy(POLICY)
        yield store


@pytest.fixture
def credential():
    return "ghp_" + "a1B2c3D4e5F6" * 3


@pytest.fixture
def run(tmp_path):
    """Runs a program in a process of its own, and returns what it printed. A hang fails."""

    def run(source):
        python = [sys.executable, "-c", textwrap.dedent(source)]
        return subprocess.check_output(python, cwd=tmp_path, text=True, timeout=120)

    return run


@pytest.fixture
def stored(memory):
    """Whether a text is in any of the store's files, once they are compacted."""

    def stored(text):
        memory.compact()
        return any(text.encode() in file.read_bytes() for file in memory.path.iterdir())

    return stored
