"""Forks, threads and signals. Each program runs in a process of its own, where a hang fails."""

import re
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]

# An endpoint in the same process, which can answer only while the engine does not hold the GIL.
ENDPOINT = """
        import http.server, json, os, signal, threading, lazaretto
        asked, may_answer = threading.Event(), threading.Event()
        may_answer.set()

        class Handler(http.server.BaseHTTPRequestHandler):
            def do_POST(self):
                texts = json.loads(self.rfile.read(int(self.headers["content-length"])))["input"]
                asked.set()
                may_answer.wait()
                data = [{"index": n, "embedding": [1, len(it)]} for n, it in enumerate(texts)]
                self.send_response(200)
                self.end_headers()
                self.wfile.write(json.dumps({"data": data}).encode())

        server = http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        threading.Thread(target=server.serve_forever, daemon=True).start()
        endpoint = f"http://127.0.0.1:{server.server_port}/v1#model"
        memory = lazaretto.Lazaretto("store", embedder=endpoint)
"""


def test_calls_release_the_gil(run):
    program = """
        for text in ("first", "second"):
            memory.remember(text)
        print(memory.stats().without_vector)
    """
    assert run(ENDPOINT + program) == "0\n"


def test_ctrl_c_ends_the_wait_for_a_model(run):
    program = """
        signal.signal(signal.SIGINT, signal.default_int_handler)  # A background job inherits "ignore".
        may_answer.clear()
        threading.Thread(target=lambda: (asked.wait(), os.kill(os.getpid(), signal.SIGINT))).start()
        try:
            with memory:
                memory.remember("text")
        except KeyboardInterrupt:
            print("interrupted")
    """
    assert run(ENDPOINT + program) == "interrupted\n"


def test_a_fork_waits_for_the_call_under_way(run):
    program = """
        may_answer.clear()
        threading.Thread(target=memory.remember, args=["under way"]).start()
        asked.wait()
        os.register_at_fork(before=may_answer.set)
        if os.fork() == 0:
            memory.remember("from the child")
            print([it.text for it in memory.list().records])
        else:
            print(os.wait()[1], memory.stats().records)
    """
    assert run(ENDPOINT + program) == "['from the child', 'under way']\n0 2\n"


def test_children_work_and_exit_while_threads_call_and_fork(run):
    printed = run("""
        import os, sys, threading, lazaretto
        memory = lazaretto.Lazaretto("store", embedder="none")
        done = threading.Event()

        def call():
            while not done.is_set():
                memory.remember_many(["busy one", "busy two"])
                memory.recall("busy")
                lazaretto.Lazaretto("store").stats()

        def fork(leave):
            for number in range(12):
                child = os.fork()
                if child == 0:
                    if number % 3:
                        memory.view(user="child").remember("from a child")
                    if number % 2:
                        memory.close()
                    leave(0)
                assert os.waitpid(child, 0)[1] == 0

        callers = [threading.Thread(target=call, daemon=True) for _ in range(2)]
        forker = threading.Thread(target=fork, args=[os._exit], daemon=True)
        for thread in [*callers, forker]:
            thread.start()
        fork(sys.exit)
        forker.join()
        assert all(thread.is_alive() for thread in callers)
        done.set()
        children = memory.view(user="child").list().records
        print(len(children), memory.verify().ok, memory.verify_journal().ok)
    """)
    assert printed == "16 True True\n"


def test_a_child_holds_none_of_its_parents_files(run):
    """Or a parent killed during a commit would leave the write lock taken for good."""
    printed = run("""
        import os, pathlib, lazaretto
        memory = lazaretto.Lazaretto("store", embedder="none")
        memory.remember("text")

        def held():
            return any(memory.path in it.resolve().parents for it in pathlib.Path("/dev/fd").iterdir())

        print(held(), flush=True)
        os.wait() if os.fork() else print(held())
    """)
    assert printed == "True\nFalse\n"


def test_a_fork_from_c_reopens_too(run):
    printed = run("""
        import ctypes, os, lazaretto
        memory = lazaretto.Lazaretto("store", embedder="none")
        memory.remember("from the parent")
        memory.settle()
        if ctypes.PyDLL(None).fork() == 0:
            memory.remember("from the child")
            memory.close()
        else:
            print(os.wait()[1], memory.stats().records)
    """)
    assert printed == "0 2\n"


def test_children_salt_their_events_differently(run):
    printed = run("""
        import os, lazaretto
        memory = lazaretto.Lazaretto("store", embedder="none")
        memory.remember("from the parent")
        for _ in range(3):
            if os.fork() == 0:
                memory.remember("from a child")
                os._exit(0)
            os.wait()
        print(len({event.salt for event in memory.audit()}))
    """)
    assert printed == "4\n"


@pytest.mark.parametrize(
    ("program", "last_line"),
    [
        ("examples/forked_workers.py --users 400", "no leak, no hang, and one user is gone"),
        ("examples/planted_memory.py", "after the quarantine: cannot_confirm"),
    ],
)
def test_examples(run, program, last_line):
    name, *arguments = program.split()
    start = f"runpy.run_path({str(ROOT / name)!r}, run_name='__main__')"
    printed = run(f"import runpy, sys; sys.argv[1:] = {arguments}; {start}")
    assert printed.splitlines()[-1] == last_line


@pytest.mark.parametrize("page", ["python.md", "adapters.md"])
def test_the_examples_in_the_docs(run, page):
    text = (ROOT / "docs" / page).read_text("utf-8")
    program = "\n".join(re.findall(r"```python\n(.*?)```", text, re.DOTALL))
    promised = re.findall(r"print\(.*\)  # (.*)", program)
    printed = run(program).splitlines()
    assert promised and [line for line in printed if line in promised] == promised
