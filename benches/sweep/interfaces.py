"""The ways into a store. Each turns a request into a call, so that encoding it is not timed."""

import http.client
import json
import os
import subprocess
import uuid
from abc import ABC, abstractmethod
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import numpy as np

from lazaretto import Lazaretto

from ..agents import McpClient
from .memory import Peak, watched

Request = dict[str, Any]
Prepared = Callable[[], Any]


def encoded(value: object) -> str:
    return json.dumps(value, default=np.ndarray.tolist, ensure_ascii=False)


class Interface(ABC):
    """Opens the store when it is made."""

    pid: int

    def __init__(self, program: Path, store: Path) -> None:
        self.program, self.store = program, store

    @abstractmethod
    def prepare(self, operation: str, request: Request, caller: Request) -> Prepared: ...

    @abstractmethod
    def close(self) -> None: ...

    def field(self, reply: Any, name: str) -> Any:
        return json.loads(reply)[name]

    def sample(self, peak: Peak) -> None:
        peak.sample(self.pid)


class Python(Interface):
    def __init__(self, program: Path, store: Path) -> None:
        self.memory, self.pid = Lazaretto(store, create=False), os.getpid()

    def prepare(self, operation: str, request: Request, caller: Request) -> Prepared:
        return partial(getattr(self.memory.view(**caller), operation), **request)

    def field(self, reply: Any, name: str) -> Any:
        return getattr(reply, name)

    def close(self) -> None:
        self.memory.close()


class CommandLine(Interface):
    """A process for each call."""

    POSITIONAL = ("text", "query", "hold")

    def prepare(self, operation: str, request: Request, caller: Request) -> Prepared:
        command = [str(self.program), f"--store={self.store}", "--json"]
        command.append("show" if operation == "get" else operation)
        last = list(request.get("ids", []))
        for name, value in (request | caller).items():
            if name in self.POSITIONAL:
                last.append(value)
            elif name != "ids":
                command.append(f"--{name}={value if isinstance(value, str) else encoded(value)}")
        command += ["--", *last]
        self.read = command if operation in ("recall", "get", "list") else None
        return partial(self.run, command)

    def run(self, command: list[str]) -> bytes:
        """A check that asks or denies has done its work too."""
        done = subprocess.run(command, capture_output=True, check=False)
        if done.returncode not in (0, 3, 4):
            raise ChildProcessError((done.stderr or done.stdout).decode())
        return done.stdout

    def sample(self, peak: Peak) -> None:
        """Runs a read again, since watching a short process closely would slow it."""
        if self.read:
            watched(self.read, 60, 0, peak)

    def close(self) -> None:
        pass


class Mcp(Interface):
    """Its tools take no vector, so it recalls by text."""

    def __init__(self, program: Path, store: Path) -> None:
        self.client = McpClient(program, {"LAZARETTO_STORE": str(store)})
        self.pid = self.client.server.pid

    def prepare(self, operation: str, request: Request, caller: Request) -> Prepared:
        arguments = {name: request[name] for name in request.keys() & {"text", "query"}}
        return partial(self.call, {"name": operation, "arguments": arguments})

    def call(self, params: Request) -> bytes:
        line = self.client.ask("tools/call", params)
        if b'"structuredContent"' not in line or b'"isError":true' in line:
            raise ChildProcessError(line.decode() or "the server ended")
        return line

    def field(self, reply: Any, name: str) -> Any:
        return json.loads(reply)["result"]["structuredContent"][name]

    def close(self) -> None:
        self.client.close()


class Http(Interface):
    """One connection to a server of our own. The time includes Python's `http.client`."""

    def __init__(self, program: Path, store: Path) -> None:
        ours = [str(program), f"--store={store}"]
        create = [*ours, "token", "create", f"sweep-{uuid.uuid4().hex}", "--role=reviewer"]
        token = subprocess.run(create, capture_output=True, text=True, check=True).stdout.strip()
        self.headers = {"Authorization": f"Bearer {token}"}
        serve = [*ours, "--json", "serve", "--port=0", "--rate=1000000"]
        self.server = subprocess.Popen(serve, stdout=subprocess.PIPE)
        assert self.server.stdout
        address = urlsplit(json.loads(self.server.stdout.readline())["url"]).netloc
        self.connection, self.pid = http.client.HTTPConnection(address), self.server.pid

    def prepare(self, operation: str, request: Request, caller: Request) -> Prepared:
        return partial(self.post, operation, encoded(request | {"caller": caller}).encode())

    def post(self, operation: str, body: bytes) -> bytes:
        self.connection.request("POST", f"/v1/{operation}", body, self.headers)
        response = self.connection.getresponse()
        reply = response.read()
        if response.status != http.client.OK:
            raise ConnectionError(reply.decode())
        return reply

    def close(self) -> None:
        self.connection.close()
        self.server.terminate()
        self.server.communicate()


INTERFACES: dict[str, type[Interface]] = {
    "python": Python,
    "cli": CommandLine,
    "mcp": Mcp,
    "http": Http,
}
