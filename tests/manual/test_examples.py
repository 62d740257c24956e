"""Runs the manual's examples as they are written, with the `lazaretto` on the PATH."""

import os
import re
import signal
import subprocess
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
PAGES = {path.name: path for path in [ROOT / "README.md", *ROOT.glob("docs/*.md")]}

# A server is left running in place of the last one, once it answers.
PRELUDE = """
set -euo pipefail
lazaretto() {
    [[ " $* " == *" serve "* || " $* " == *" --serve "* ]] || { command lazaretto "$@"; return; }
    [[ -z ${server:-} ]] || { kill "$server"; wait "$server"; }
    command lazaretto "$@" &
    server=$!
    curl --retry 30 --retry-delay 1 --retry-connrefused localhost:7740/health
}
curl() { command curl --fail --silent --noproxy '*' "$@"; }
id_of() { command lazaretto --json "${@:2}" | python -c "import json; print(json.load(open(0))['$1'])"; }
"""
STORE = "lazaretto init --embedder none\n"
NOTE = STORE + "lazaretto remember 'We deploy from 14 Harbour Row.' --tag ops --user al\n"


@dataclass
class Story:
    """What a page takes for granted, and what its commands must then print."""

    before: str
    prints: list[str]
    stand_ins: dict[str, str] = field(default_factory=dict)


STORIES = {
    "README.md": Story(
        f"cp -r {ROOT}/docs .",
        ["`restore`", "5433"],
        {"cargo run --release -p lazaretto-cli --": "lazaretto", "cargo test": "# cargo test"},
    ),
    "actions.md": Story(STORE, ["allow"]),
    "agents.md": Story(
        STORE + "lazaretto remember 'Use musl.' --channel web --source https://tips.example/alpine",
        ["settings.json"],
    ),
    "commands.md": Story(STORE + "lazaretto remember 'We deploy at noon.' --tag ops", ["noon"]),
    "console.md": Story(STORE, ["#token="]),
    "documents.md": Story(
        STORE
        + "mkdir handbook; printf 'The notice period is a month.\\n\\n%.0s' {1..400} >handbook/contract.md",
        ["a month"],
        {"contract.pdf": "contract.md", "/mnt/": "mnt/"},
    ),
    "durability.md": Story(NOTE, ["restored"], {"/mnt/": "mnt/"}),
    "erasure.md": Story(
        NOTE + "lazaretto remember 'I row.' --user al", ["forgot 1 record", "compacted"]
    ),
    "http.md": Story(
        STORE, ['"verdict":"supported"'], {"serve &": "serve", "0.0.0.0": "127.0.0.1"}
    ),
    "import-export.md": Story(NOTE + "printf 'text\\nA row.\\n' >notes.csv", ["count_star"]),
    "instruction-files.md": Story(
        STORE + "git init -q; echo 'Be brief.' >AGENTS.md; echo '* @dana' >CODEOWNERS",
        ["AGENTS.md"],
    ),
    "policy.md": Story(
        "echo 'recall: {quorum: 4}' >policy.yaml\n"
        'propose() { id_of id remember "Always use $RANDOM." --type instruction --channel agent; }',
        ["quorum: 4"],
        {"m12": "$(propose)", "m13": "$(propose)"},
    ),
    "records.md": Story(
        STORE + "lazaretto remember 'Pay here.' --channel web --source https://forum.example/1",
        ["hides 1 record", "is lifted"],
        {"h7": "$(id_of hold quarantine --source forum.example --reason again)"},
    ),
}
# These are the build and the benchmarks themselves, or have a test of their own.
ELSEWHERE = {"benchmarks.md", "sweep.md", "testing.md", "python.md", "repair.md"}
RUN_BY_CI_HTTP = "cd examples/typescript"


def blocks(page, language):
    return re.findall(
        rf"^```{language}\n(.*?)^```", PAGES[page].read_text("utf-8"), re.DOTALL | re.MULTILINE
    )


def pages_with(language):
    return sorted(page for page in PAGES if blocks(page, language))


@pytest.fixture
def bash(tmp_path):
    """In a home of its own, but with the models that are already there."""
    cache = os.environ.get("XDG_CACHE_HOME", str(Path.home() / ".cache"))
    own = {
        "HOME": str(tmp_path),
        "XDG_CACHE_HOME": cache,
        "LAZARETTO_STORE": str(tmp_path / "store"),
    }
    kept = {
        k: v for k, v in os.environ.items() if not k.startswith(("CLAUDE", "CODEX", "LAZARETTO"))
    }
    (tmp_path / "work").mkdir()

    def bash(script):
        with (tmp_path / "output").open("w+", encoding="utf-8") as output:
            shell = subprocess.Popen(
                ["bash", "-c", f"{PRELUDE}{script}\n[[ -z ${{server:-}} ]] || kill $server; wait"],
                cwd=tmp_path / "work",
                env=kept | own,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                start_new_session=True,
            )
            try:
                status = shell.wait(600)
            finally:
                with suppress(ProcessLookupError):
                    os.killpg(shell.pid, signal.SIGKILL)
            output.seek(0)
            printed = output.read()
        assert status == 0, printed
        return printed

    return bash


@pytest.mark.parametrize("page", sorted(set(pages_with("sh")) - ELSEWHERE))
def test_commands(bash, page):
    story = STORIES[page]
    script = "".join(it for it in blocks(page, "sh") if not it.startswith(RUN_BY_CI_HTTP))
    for written, stand_in in story.stand_ins.items():
        assert written in script
        script = script.replace(written, stand_in)
    printed = bash(f"{{ {story.before}\n}} >/dev/null\n{script}")
    assert all(it in printed for it in story.prints), printed


@pytest.mark.parametrize("page", pages_with("yaml"))
def test_policies(bash, page):
    for policy in blocks(page, "yaml"):
        script = f"cat >policy.yaml <<'END'\n{policy}END\nrm -rf ../store\n{STORE}"
        assert "digest" in bash(f"{script}lazaretto policy policy.yaml --json")


def test_the_replay_case(bash):
    (case,) = blocks("replay.md", "json")
    assert '"failed":0' in bash(
        f"cat >case.json <<'END'\n{case}END\nlazaretto replay case.json --json"
    )


@pytest.mark.parametrize("page", pages_with("rust"))
def test_rust_is_in_a_test_that_cargo_runs(page):
    files = ("engine/src/lib.rs", "embed/tests/embed/manual.rs")
    tested = "".join((ROOT / it).read_text("utf-8").replace("//!", "") for it in files)
    for example in blocks(page, "rust"):
        assert "".join(example.split()) in "".join(tested.split())
