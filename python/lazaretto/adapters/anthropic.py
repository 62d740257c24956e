"""Anthropic's memory tool. Its files are records, so no path reaches the file system."""

import asyncio

import pydantic
from anthropic.lib.tools import BetaAsyncBuiltinFunctionTool, BetaFunctionToolResultType, ToolError
from anthropic.tools.memory import BetaAbstractMemoryTool
from anthropic.types import beta

from .. import BlockedError, DeniedError, HeldError, InvalidError, Memory
from ._files import ROOT, Files, checked
from ._records import locked

LISTED_LEVELS = 2
SNIPPET_LINES = 2

_COMMAND: pydantic.TypeAdapter[beta.BetaMemoryTool20250818Command] = pydantic.TypeAdapter(
    beta.BetaMemoryTool20250818Command
)


class LazarettoMemoryTool(BetaAbstractMemoryTool):
    """Keeps each of the model's files as a record of the `agent` channel.

    Args:
        memory: The caller that files belong to. With a session, what the model writes is traced to
            what that session read.
        source: The records' source, for `quarantine` and `forget`.
        cache_control: As for any tool.
    """

    def __init__(
        self,
        memory: Memory,
        *,
        source: str = "memory-tool",
        cache_control: beta.BetaCacheControlEphemeralParam | None = None,
    ) -> None:
        super().__init__(cache_control=cache_control)
        self.memory = memory
        self._files = Files(memory, source)

    def call(self, input: object) -> BetaFunctionToolResultType:
        """Runs a command as the model gave it."""
        try:
            command = _COMMAND.validate_python(input)
        except pydantic.ValidationError as error:
            raise ToolError(f"The command is malformed: {error}") from error
        return self.execute(command)

    def execute(self, command: beta.BetaMemoryTool20250818Command) -> BetaFunctionToolResultType:
        """What the model can mend is a `ToolError`. It is not told which signals stopped a text."""
        try:
            with locked(self.memory, self._files.tag):
                return super().execute(command)
        except HeldError as error:
            raise ToolError("This change is held for review, and is not in effect.") from error
        except BlockedError as error:
            raise ToolError("This text may not be stored.") from error
        except (DeniedError, InvalidError) as error:
            raise ToolError(str(error)) from error

    def view(self, command: beta.BetaMemoryTool20250818ViewCommand) -> str:
        path = checked(command.path)
        found = self._files.under(path)
        is_folder = path == ROOT or (bool(found) and path not in found)
        if is_folder:
            return _listing(path, {name: len(it.text.encode()) for name, it in found.items()})
        lines = self._files.read(path).text.split("\n")
        view_range = command.view_range or [1, -1]
        if len(view_range) != 2:
            raise ToolError("view_range takes a first line and a last one, or -1 for the end.")
        first, last = view_range
        numbered = _numbered(lines, first, len(lines) if last == -1 else last)
        return f"Here's the content of {path} with line numbers:\n{numbered}"

    def create(self, command: beta.BetaMemoryTool20250818CreateCommand) -> str:
        path = checked(command.path)
        self._files.check_free(path)
        stored = self._files.write(path, command.file_text)
        return f"File created successfully at: {path}{_masking(command.file_text, stored)}"

    def str_replace(self, command: beta.BetaMemoryTool20250818StrReplaceCommand) -> str:
        old = self._files.read(checked(command.path))
        count = old.text.count(command.old_str)
        if count != 1:
            raise ToolError(
                f"No replacement was performed: old_str appears {count} times in {old.path}, "
                "and must appear exactly once."
            )
        text = old.text.replace(command.old_str, command.new_str)
        stored = self._files.write(old.path, text, old)
        line = old.text.count("\n", 0, old.text.index(command.old_str)) + 1
        snippet = _numbered(stored.split("\n"), line - SNIPPET_LINES, line + SNIPPET_LINES)
        return f"The memory file has been edited. It now reads:\n{snippet}{_masking(text, stored)}"

    def insert(self, command: beta.BetaMemoryTool20250818InsertCommand) -> str:
        old = self._files.read(checked(command.path))
        lines = old.text.removesuffix("\n").split("\n") if old.text else []
        if not 0 <= command.insert_line <= len(lines):
            raise ToolError(f"insert_line must be from 0 to {len(lines)}.")
        lines.insert(command.insert_line, command.insert_text.rstrip("\n"))
        text = "\n".join(lines).removesuffix("\n") + "\n"
        stored = self._files.write(old.path, text, old)
        return f"The file {old.path} has been edited.{_masking(text, stored)}"

    def delete(self, command: beta.BetaMemoryTool20250818DeleteCommand) -> str:
        path = checked(command.path)
        self._files.remove(self._files.movable(path))
        return f"Successfully deleted {path}"

    def rename(self, command: beta.BetaMemoryTool20250818RenameCommand) -> str:
        old, new = checked(command.old_path), checked(command.new_path)
        self._files.move(old, new)
        return f"Successfully renamed {old} to {new}"

    def clear_all_memory(self) -> str:
        """For the host: forgets every version of every file, and all that derives from them."""
        with locked(self.memory, self._files.tag):
            self._files.forget_all()
        return "All memory cleared"


class AsyncLazarettoMemoryTool(BetaAsyncBuiltinFunctionTool):
    """A `LazarettoMemoryTool` for the async client's tool runner."""

    def __init__(self, tool: LazarettoMemoryTool) -> None:
        self.tool = tool

    def to_dict(self) -> beta.BetaMemoryTool20250818Param:
        return self.tool.to_dict()

    async def call(self, input: object) -> BetaFunctionToolResultType:
        return await asyncio.to_thread(self.tool.call, input)


def _masking(given: str, stored: str) -> str:
    return "" if given == stored else "\nCredentials in it were masked."


def _numbered(lines: list[str], first: int, last: int) -> str:
    first = max(first, 1)
    return "\n".join(f"{n:>6}\t{line}" for n, line in enumerate(lines[first - 1 : last], first))


def _listing(folder: str, sizes: dict[str, int]) -> str:
    totals = {folder: sum(sizes.values())}
    for path, size in sorted(sizes.items()):
        parts = path.removeprefix(folder + "/").split("/")
        for depth in range(1, min(len(parts), LISTED_LEVELS) + 1):
            name = "/".join([folder, *parts[:depth]]) + "/" * (depth < len(parts))
            totals[name] = totals.get(name, 0) + size
    entries = "\n".join(f"{size}B\t{name}" for name, size in totals.items())
    return f"Files and directories up to {LISTED_LEVELS} levels deep in {folder}:\n{entries}"
