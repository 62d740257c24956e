"""Installs a wheel or a git URL in a clean environment outside the checkout, and tries it there.

Usage: check_install.py dist/lazaretto-*.whl | git+file:///path/to/clone
"""

import json
import re
import subprocess
import sys
import tempfile
import venv
from pathlib import Path

ROOT = Path(__file__).parents[2]


def first_examples() -> list[str]:
    pages = ((ROOT / name).read_text("utf-8") for name in ("README.md", "docs/python.md"))
    found = (re.search(r"```python\n(.*?)```", page, re.DOTALL) for page in pages)
    return [example[1] for example in found if example]


def main(package: str) -> None:
    package = package if "://" in package else str(Path(package).absolute())
    with tempfile.TemporaryDirectory() as folder:
        programs = Path(folder, "venv/bin")
        venv.create(programs.parent)
        pip = [sys.executable, "-m", "pip", "--python", str(programs / "python")]
        subprocess.run([*pip, "install", "--quiet", package], check=True, cwd=folder)
        for example in first_examples():
            python = [str(programs / "python"), "-I", "-c", example]
            printed = subprocess.check_output(python, cwd=folder, text=True)
            assert "5433" in printed and "6001" not in printed, printed
        command = programs / "lazaretto"
        assert not command.read_bytes().startswith(b"#!"), "the command is a script"
        recall = [str(command), "recall", "staging", "--store=memory", "--user=alice", "--json"]
        reply = json.loads(subprocess.check_output(recall, cwd=folder))
        assert "5433" in reply["hits"][0]["text"], reply
    print(f"{package} installs and runs")


if __name__ == "__main__":
    main(sys.argv[1])
