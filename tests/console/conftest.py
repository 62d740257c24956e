"""A real server and a real Chromium. Every test also fails on a script error or an outside request."""

import json
import os
import shutil
import subprocess
import urllib.request
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright

BINARY = os.environ.get("LAZARETTO", str(Path(__file__).parents[2] / "target/debug/lazaretto"))
FLAGS = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-gpu",
    "--disable-quic",
    "--disable-sync",
    # No name is looked up. One leads to this machine, as a rebound name would.
    "--host-resolver-rules=MAP rebound.test 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]

expect.set_options(timeout=20_000)


class Server:
    def __init__(self, folder, *command):
        self.environment = {**os.environ, "LAZARETTO_STORE": str(folder / "store")}
        if command == ("serve",):
            self.run("init", "--embedder", "none")
        self.process = subprocess.Popen(
            [BINARY, *command, "--port", "0", "--json"],
            env=self.environment,
            stdout=subprocess.PIPE,
        )
        listening = json.loads(self.process.stdout.readline())
        self.url, self.token = listening["url"], listening["token"]

    def run(self, *arguments):
        command = [BINARY, *map(str, arguments), "--json"]
        return json.loads(subprocess.check_output(command, env=self.environment))

    def call(self, operation, **body):
        headers = {"authorization": f"Bearer {self.token}", "content-type": "application/json"}
        request = urllib.request.Request(
            f"{self.url}/v1/{operation}", json.dumps(body).encode(), headers
        )
        with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request) as reply:
            return json.load(reply)

    def remember(self, text, **fields):
        return self.call("remember", text=text, **fields)["id"]

    def status(self, record):
        return self.call("inspect", id=record)["status"]

    def new_token(self, name, *flags):
        return self.run("token", "create", name, *flags)["token"]

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.terminate()
        self.process.communicate()


@pytest.fixture
def server(tmp_path):
    with Server(tmp_path, "serve") as running:
        yield running


@pytest.fixture
def demo(tmp_path):
    with Server(tmp_path, "demo", "--serve") as running:
        yield running


@pytest.fixture(scope="session")
def browser():
    chromium = shutil.which("chromium")
    assert chromium, "these tests need chromium on PATH"
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=FLAGS)


@pytest.fixture
def visit(browser):
    """Opens a server's printed link in a new browser, and goes to one of its pages."""
    contexts, faults = [], []

    def open_console(server, path="", token=None, **options):
        contexts.append(browser.new_context(**{"locale": "en-GB", **options}))
        page = contexts[-1].new_page()
        page.on("pageerror", faults.append)
        page.on("dialog", faults.append)
        page.on("console", lambda it: "Security Policy" in it.text and faults.append(it.text))
        page.on("request", lambda it: it.url.startswith(server.url) or faults.append(it.url))
        page.goto(f"{server.url}/#token={server.token if token is None else token}")
        expect(page.locator("h1")).to_be_visible()
        if path:
            page.goto(f"{server.url}/#/{path}")
        return page

    yield open_console
    for context in contexts:
        context.close()
    assert faults == []
