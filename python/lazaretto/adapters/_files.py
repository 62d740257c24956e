"""A tree of text files, kept as records. A folder exists while it holds a file."""

from collections.abc import Container
from typing import NamedTuple
from urllib.parse import unquote

from .. import InvalidError, LazarettoError, Memory
from .._native import mask_secrets
from ..types import Shown
from ._records import expose, in_use, label, newest, retire, tagged

ROOT = "/memories"
LONGEST_PATH = 1024


class File(NamedTuple):
    path: str
    text: str
    record: Shown


def checked(path: str) -> str:
    """The one spelling of a path under the root."""
    if not (path + "/").startswith(ROOT + "/") or ".." in unquote(path).split("/"):
        raise InvalidError(f"The path must be inside {ROOT}, without any `..`.")
    if len(path) > LONGEST_PATH or "\\" in unquote(path) or not path.isprintable():
        raise InvalidError("The path is too long, or has a backslash or an unprintable character.")
    if mask_secrets(path) != path:
        raise InvalidError("The path holds a credential.")
    return "".join(f"/{part}" for part in path.split("/") if part not in ("", "."))


class Files:
    """A record's text is its file's path, a line break and its content, so both are screened."""

    def __init__(self, memory: Memory, source: str) -> None:
        self.memory = memory
        self.source = source
        self.tag = label(memory, "file")

    def under(self, path: str) -> dict[str, File]:
        """The file at `path`, or those in that folder."""
        records = newest(self.memory, self.tag)
        found = (it for it in records if (it.meta["path"] + "/").startswith(path + "/"))
        files = (File(it.meta["path"], it.text.partition("\n")[2], it) for it in found)
        return {file.path: file for file in files}

    def read(self, path: str) -> File:
        file = self.under(path).get(path)
        if file is None:
            raise InvalidError(f"There is no file at {path}.")
        expose(self.memory, file.record)
        return file

    def movable(self, path: str) -> dict[str, File]:
        if path == ROOT:
            raise InvalidError(f"{ROOT} itself cannot be moved or deleted.")
        if found := self.under(path):
            return found
        raise InvalidError(f"The path {path} does not exist.")

    def check_free(self, path: str) -> None:
        for other in self.under(ROOT):
            if (other + "/").startswith(path + "/"):
                raise InvalidError(f"{path} already exists.")
            if path.startswith(other + "/"):
                raise InvalidError(f"{other} is a file, not a directory.")
        if path == ROOT:
            raise InvalidError(f"{path} already exists.")

    def write(self, path: str, text: str, old: File | None = None) -> str:
        """Returns the text as it is stored. What is made from `old` keeps its origins."""
        written = self.memory.remember(
            f"{path}\n{text}",
            channel="agent",
            source=self.source,
            key=label(self.memory, "file", path),
            tags=self.tag,
            meta={"path": path},
            derived_from=old.record.id if old else None,
        )
        if "secret_masked" in in_use(written).reasons:
            return self.memory.show(written.id).text.partition("\n")[2]
        return text

    def remove(self, paths: Container[str]) -> None:
        """Forgetting would take renamed files and summaries along, and let a model erase traces."""
        for record in list(tagged(self.memory, self.tag)):
            if record.meta["path"] in paths:
                retire(self.memory, record)

    def move(self, old: str, new: str) -> None:
        files = self.movable(old)
        if new.startswith(old + "/"):
            raise InvalidError(f"{old} cannot be moved into itself.")
        self.check_free(new)
        targets = {checked(new + path.removeprefix(old)): file for path, file in files.items()}
        try:
            for path, file in targets.items():
                self.write(path, file.text, file)
        except LazarettoError:
            self.remove(targets)
            raise
        self.remove(files)

    def forget_all(self) -> None:
        if ids := [record.id for record in tagged(self.memory, self.tag, any_status=True)]:
            self.memory.forget(ids)
