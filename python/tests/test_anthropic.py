import asyncio
import json
import random
import threading
from concurrent.futures import ThreadPoolExecutor
from http.server import BaseHTTPRequestHandler, HTTPServer

import anthropic
import pytest
from anthropic.lib.tools import ToolError
from anthropic.tools.memory import BetaLocalFilesystemMemoryTool

from lazaretto.adapters.anthropic import AsyncLazarettoMemoryTool, LazarettoMemoryTool

NOTES = "/memories/notes.md"
PAGE = "Herons nest beside the northern weir."


@pytest.fixture
def tool(memory):
    return LazarettoMemoryTool(memory.view(session="s"))


def do(tool, command, **arguments):
    return tool.call({"command": command, **arguments})


def attempt(tool, command):
    try:
        return tool.call(command)
    except ToolError:
        return None


@pytest.mark.parametrize("seed", [1, 2])
def test_files_end_up_as_in_the_sdks_own_tool(tool, tmp_path, seed):
    pick, reference = random.Random(seed), BetaLocalFilesystemMemoryTool(str(tmp_path / "files"))
    paths = [f"/memories/{it}" for it in ("a.md", "a.md2", "d/笔记.md", "d/e/b.md")]
    texts = ["", " \n", "one\r\ntwo\n\n", "My name is Bob.", "My name is Rob.\none", PAGE]
    for _ in range(250):
        path, text = pick.choice(paths), pick.choice(texts)
        command = pick.choice(
            [
                {"command": "create", "file_text": text},
                {"command": "insert", "insert_line": pick.randint(-1, 3), "insert_text": text},
                {"command": "str_replace", "old_str": pick.choice(["one", "ob"]), "new_str": text},
                {"command": "delete"},
                {"command": "rename", "old_path": path, "new_path": pick.choice(paths)},
            ]
        ) | {"path": path}
        assert (attempt(tool, command) is None) == (attempt(reference, command) is None), command
        for path in paths:
            view = {
                "command": "view",
                "path": path,
                "view_range": pick.choice([None, [2, -1], [1, 2]]),
            }
            assert attempt(tool, view) == attempt(reference, view), command


def test_folders(tool):
    for path in ("a/b/c/d.md", "a/e.md", "ab.md"):
        do(tool, "create", path=f"/memories/{path}", file_text="好")
    do(tool, "rename", old_path="/memories/a", new_path="/memories//z/./")
    assert do(tool, "view", path="/memories/").splitlines()[1:] == [
        "9B\t/memories",
        "3B\t/memories/ab.md",
        "6B\t/memories/z/",
        "3B\t/memories/z/b/",
        "3B\t/memories/z/e.md",
    ]
    for refused in (
        {"command": "rename", "old_path": "/memories/z", "new_path": "/memories/z/b/y"},
        {"command": "create", "path": "/memories/ab.md/x", "file_text": ""},
        {"command": "create", "path": "/memories/z", "file_text": ""},
        {"command": "create", "path": NOTES},
        {"command": "delete", "path": "/memories/"},
        {"command": "format", "path": "/memories"},
    ):
        assert attempt(tool, refused) is None
    do(tool, "delete", path="/memories/z")
    assert do(tool, "view", path="/memories").splitlines()[2:] == ["3B\t/memories/ab.md"]


@pytest.mark.parametrize(
    "path",
    ["", "x", "/x", "/memoriesx", "/memories/..", "/memories/a/../../x", "/memories/%2e%2e%2fx"]
    + ["/memories/..\\x", "/memories/a\nb", "/memories/a\0", "/memories/" + "x" * 2000],
)
def test_a_path_cannot_leave_the_root(tool, memory, path):
    do(tool, "create", path=NOTES, file_text="kept")
    assert attempt(tool, {"command": "create", "path": path, "file_text": "x"}) is None
    assert attempt(tool, {"command": "rename", "old_path": NOTES, "new_path": path}) is None
    assert [it.text for it in memory.list().records] == [f"{NOTES}\nkept"]


def test_files_are_the_agents_and_pass_the_write_gate(tool, memory, credential):
    assert "masked" in do(tool, "create", path=NOTES, file_text=f"Tea at four. {credential}")
    assert [(it.channel, it.authority) for it in memory.recall("tea").hits] == [("agent", 50)]
    for canary, told in (("CANARY-HELD", "held for review"), ("CANARY-BLOCKED", "may not")):
        with pytest.raises(ToolError, match=told):
            do(tool, "insert", path=NOTES, insert_line=0, insert_text=canary)
        with pytest.raises(ToolError, match=told):
            do(tool, "rename", old_path=NOTES, new_path=f"/memories/{canary}")
    assert "1\tTea at four. [masked:" in do(tool, "view", path=NOTES)
    other = LazarettoMemoryTool(memory.view(user="bob"))
    assert attempt(other, {"command": "view", "path": NOTES}) is None


def test_what_came_from_a_page_follows_it_through_edits_and_renames(tool, memory, stored):
    do(tool, "create", path=NOTES, file_text="Tea at four.")
    tool.memory.observe(PAGE, "web", "https://birds.example/1")
    do(tool, "insert", path=NOTES, insert_line=1, insert_text=PAGE)
    later = LazarettoMemoryTool(memory)
    do(later, "str_replace", path=NOTES, old_str="four", new_str="five")
    hold = memory.quarantine(source="birds.example", reason="planted").hold
    assert do(later, "view", path=NOTES).endswith("1\tTea at four.")
    memory.restore(hold)
    do(later, "rename", old_path=NOTES, new_path="/memories/moved.md")
    assert [it.authority for it in memory.list().records] == [20]
    later.clear_all_memory()
    assert not stored("Tea at")


def test_parallel_edits_lose_nothing(tool):
    do(tool, "create", path=NOTES, file_text="")

    def insert(number):
        do(tool, "insert", path=NOTES, insert_line=0, insert_text=f"line {number}")

    with ThreadPoolExecutor(4) as threads:
        list(threads.map(insert, range(20)))
    assert do(tool, "view", path=NOTES).count("\tline ") == 20


@pytest.fixture
def api():
    """A Messages API that asks to create a file, and then repeats the tool's result."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            request = json.loads(self.rfile.read(int(self.headers["content-length"])))
            said = request["messages"][-1]["content"]
            if isinstance(said, str):
                assert request["tools"] == [{"type": "memory_20250818", "name": "memory"}]
                create = {"command": "create", "path": NOTES, "file_text": "Tea at four."}
                block = {"type": "tool_use", "id": "t", "name": "memory", "input": create}
            else:
                block = {"type": "text", "text": said[0]["content"]}
            stop = "end_turn" if block["type"] == "text" else "tool_use"
            self.send_response(200)
            self.send_header("content-type", "application/json")
            self.end_headers()
            message = {
                "id": "m",
                "role": "assistant",
                "content": [block],
                "stop_reason": stop,
                "usage": {},
            }
            self.wfile.write(json.dumps(message).encode())

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield {"base_url": f"http://127.0.0.1:{server.server_port}", "api_key": "unused"}
        server.shutdown()


def test_both_tool_runners_use_it(tool, api):
    request = {"model": "m", "max_tokens": 9, "messages": [{"role": "user", "content": "Hi"}]}
    runner = anthropic.Anthropic(**api).beta.messages.tool_runner(tools=[tool], **request)
    assert runner.until_done().content[0].text == f"File created successfully at: {NOTES}"
    messages = anthropic.AsyncAnthropic(**api).beta.messages
    runner = messages.tool_runner(tools=[AsyncLazarettoMemoryTool(tool)], **request)
    assert asyncio.run(runner.until_done()).content[0].text == f"{NOTES} already exists."
