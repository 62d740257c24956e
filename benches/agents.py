"""What the hooks cost beside starting the binary, and what the MCP server adds to a recall.

Each store is copied first, so it is left as it was. Its records must belong to no user or project.
"""

import argparse
import json
import os
import shutil
import statistics
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

PAGE_BYTES = 2000
WARM_UP = 5
HARMLESS = {"tool_name": "Bash", "tool_input": {"command": "cargo test --workspace | tail -20"}}


class McpClient:
    def __init__(self, program: Path, environment: dict[str, str]) -> None:
        self.asked = 0
        self.server = subprocess.Popen(
            [program, "mcp"], stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=environment
        )
        client = {"name": "bench", "version": "1"}
        hello = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client}
        self.ask("initialize", hello)
        self.send("notifications/initialized", {})

    def send(self, method: str, params: dict[str, Any], **more: int) -> None:
        assert self.server.stdin
        message = {"jsonrpc": "2.0", "method": method, "params": params, **more}
        self.server.stdin.write(json.dumps(message).encode() + b"\n")
        self.server.stdin.flush()

    def ask(self, method: str, params: dict[str, Any]) -> bytes:
        assert self.server.stdout
        self.asked += 1
        self.send(method, params, id=self.asked)
        return self.server.stdout.readline()

    def close(self) -> None:
        self.server.communicate()


class Bench:
    def __init__(self, program: Path, folder: Path, rounds: int) -> None:
        self.program, self.folder, self.rounds = program, folder, rounds
        self.environment = {
            name: value for name, value in os.environ.items() if not name.startswith("LAZARETTO_AG")
        } | {"LAZARETTO_STORE": str(folder / "store")}
        page = self.json("list", "--limit", str(rounds + WARM_UP))
        self.texts: list[str] = [record["text"] for record in page["records"]]
        if not self.texts:
            raise SystemExit("the store has no records without a user or project")

    def run(self, *arguments: str, stdin: str = "") -> tuple[float, str]:
        started = time.perf_counter()
        done = subprocess.run(
            [self.program, *arguments],
            input=stdin,
            env=self.environment,
            capture_output=True,
            text=True,
            check=True,
        )
        elapsed = time.perf_counter() - started
        if done.stderr:
            raise SystemExit(done.stderr)
        return elapsed * 1000, done.stdout

    def json(self, *arguments: str) -> Any:
        return json.loads(self.run("--json", *arguments)[1])

    def query(self, number: int) -> str:
        return " ".join(self.texts[number % len(self.texts)].split()[:12])

    def hook(self, name: str, number: int, fields: dict[str, Any], *flags: str) -> float:
        event = {
            "hook_event_name": name,
            "session_id": f"session{number // 20}",
            "cwd": str(self.folder),
            "tool_use_id": f"call{number}",
        }
        return self.run("hook", "claude-code", *flags, stdin=json.dumps(event | fields))[0]

    def turn(self, number: int) -> dict[str, float]:
        """One of each event, so that all meet the log as full as real work leaves it."""
        url = f"https://docs.example/page/{number}"
        fetch = {"tool_name": "WebFetch", "tool_input": {"url": url}}
        removal = {"tool_name": "Bash", "tool_input": {"command": "rm src/old.rs"}}
        ours = {"tool_name": "mcp__lazaretto__recall", "tool_input": {"query": "x"}}
        page = (" ".join(self.texts[number % len(self.texts) :] + self.texts) * 20)[:PAGE_BYTES]
        return {
            "start the binary (`--version`)": self.run("--version")[0],
            "before a harmless call": self.hook("PreToolUse", number, HARMLESS),
            "after a harmless call": self.hook("PostToolUse", number, HARMLESS),
            "before a call to our server": self.hook("PreToolUse", number, ours),
            "before a consequential call": self.hook("PreToolUse", number, removal),
            "after a consequential call": self.hook("PostToolUse", number, removal),
            "before a fetch": self.hook("PreToolUse", number, fetch),
            "before a fetch, strict": self.hook("PreToolUse", number, fetch, "--strict"),
            "after a fetch, storing 2 KB": self.hook(
                "PostToolUse", number, fetch | {"tool_response": {"result": page}}
            ),
            "a prompt": self.hook("UserPromptSubmit", number, {"prompt": self.query(number)}),
            "a session's start": self.hook("SessionStart", number, {}),
        }

    def hooks(self) -> None:
        turns = [self.turn(number) for number in range(self.rounds + WARM_UP)][WARM_UP:]
        start = statistics.median(next(iter(turn.values())) for turn in turns)
        print("| hook | median ms | 90th percentile | median, times starting |\n|---|---|---|---|")
        for name in turns[0]:
            times = [turn[name] for turn in turns]
            median, slow = statistics.median(times), statistics.quantiles(times, n=10)[-1]
            print(f"| {name} | {median:.2f} | {slow:.2f} | {median / start:.2f} |")

    def mcp(self) -> None:
        """The round trip over pipes, less the time that the engine reports for the same call."""
        with closing(McpClient(self.program, self.environment)) as server:
            engine, added = [], []
            for number in range(self.rounds + WARM_UP):
                arguments = {"query": self.query(number)}
                call = {"tool_name": "mcp__lazaretto__recall", "tool_input": arguments}
                self.hook("PreToolUse", number, call)
                params = {"name": "recall", "arguments": arguments}
                started = time.perf_counter()
                line = server.ask("tools/call", params | {"_meta": {"callId": f"call{number}"}})
                elapsed = (time.perf_counter() - started) * 1e6
                engine.append(json.loads(line)["result"]["structuredContent"]["took_us"])
                added.append(elapsed - engine[-1])
        recall, extra = statistics.median(engine[WARM_UP:]), statistics.median(added[WARM_UP:])
        print(f"\nMCP adds {extra:.0f} µs to a recall of {recall:.0f} µs (medians).\n")


@contextmanager
def copy_of(store: Path) -> Iterator[Path]:
    """Beside the store, so on the same disk, and in a repository, as an agent's work is."""
    with tempfile.TemporaryDirectory(dir=store.resolve().parent) as folder:
        shutil.copytree(store, Path(folder, "store"))
        Path(folder, ".git").mkdir()
        os.sync()
        yield Path(folder)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", type=Path)
    parser.add_argument("stores", type=Path, nargs="+")
    parser.add_argument("--rounds", type=int, default=200)
    arguments = parser.parse_args()
    for store in arguments.stores:
        with copy_of(store) as folder:
            bench = Bench(arguments.program.resolve(), folder, arguments.rounds)
            stats = bench.json("stats")
            print(f"{stats['records']:,} records, embedder {stats['embedder']}\n")
            bench.hooks()
            bench.mcp()


if __name__ == "__main__":
    main()
