"""Writes `types.py` and `_operations.py` from the engine's catalogue of operations.

Run it with the package and ruff installed, after any change to an operation's types. With `--check`
it writes nothing, and fails if the files are out of date.
"""

import json
import keyword
import subprocess
import sys
import textwrap
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from lazaretto import _native

Schema = dict[str, Any]

PACKAGE = Path(__file__).parents[1] / "lazaretto"
NOTICE = "# Written by python/tools/generate.py from the engine's catalogue. Do not edit.\n"
SCALARS = {"string": "str", "integer": "int", "number": "float", "boolean": "bool", "null": "None"}
PARSED = {"Time": ("datetime", "instant"), "Duration": ("timedelta", "duration")}
PATHS = {"file", "folder", "path", "paths", "roots", "vectors"}
# Requests in which every field has a default, but these are what the call is about.
LEADING = {
    "remember": ["text"],
    "recall": ["query"],
    "check": ["tool", "args"],
    "document": ["document"],
    "ingest": ["paths"],
    "import": ["file"],
    "export": ["file"],
}
# Optional, but may be given by position.
POSITIONAL = {"ids", "id"}
READ_OPTIONS = {
    "encoding": "The encoding of text that is not UTF-8, such as `gbk`.",
    "password": "Opens locked PDF files.",
}
IMPORTS = """
import builtins
from collections.abc import Iterable, Mapping
from datetime import datetime, timedelta
from typing import Any, Literal, Required, TypeAlias, TypedDict, cast

from ._calls import AsyncCalls, Calls, awaitable
from ._reply import Reply, duration, each, field, instant, maybe, parsed, rows, values
from ._values import Duration, StrPath, Time, Vector, command, many
"""


def identifier(name: str) -> str:
    return name + "_" if keyword.iskeyword(name) else name


def described(schema: Schema) -> str:
    return " ".join(schema.get("description", "").replace("[`", "`").replace("`]", "`").split())


def docstring(summary: str, heading: str, fields: Iterable[tuple[str, Schema]]) -> str:
    lines = [f"{identifier(name)}: {described(schema)}" for name, schema in fields]
    text = textwrap.fill(summary, 86)
    if lines:
        entries = (textwrap.fill(line, 88, subsequent_indent="    ") for line in lines)
        text += f"\n\n{heading}:\n" + textwrap.indent("\n".join(entries), "    ") + "\n"
    return f'"""{text}"""'


def block(head: str, body: Iterable[str]) -> str:
    return head + "\n" + textwrap.indent("\n".join(body), "    ") + "\n"


def options(schema: Schema) -> list[Schema]:
    if isinstance(schema.get("type"), list):
        return [{**schema, "type": kind} for kind in schema["type"]]
    return schema.get("anyOf") or schema.get("oneOf") or [schema]


class Types:
    """Names the Python type of a schema, and defines each class after those that it needs."""

    def __init__(self, catalogue: Schema) -> None:
        self.known = {True: catalogue["requests"], False: catalogue["replies"]}
        self.definitions: dict[str, str] = {}
        self.classes: set[str] = set()

    def resolve(self, schema: Schema, is_request: bool) -> tuple[str, Schema]:
        name = schema["$ref"].rpartition("/")[2]
        return name, self.known[is_request][name]

    def name(self, schema: Schema, is_request: bool) -> str:
        choices = options(schema)
        if words := [repr(it["const"]) for it in choices if "const" in it]:
            others = (self.name(it, is_request) for it in choices if "const" not in it)
            return " | ".join(dict.fromkeys([f"Literal[{', '.join(words)}]", *others]))
        if len(choices) > 1:
            return " | ".join(self.name(choice, is_request) for choice in choices)
        if "$ref" in schema:
            return self.define(*self.resolve(schema, is_request), is_request)
        if "prefixItems" in schema:
            return f"tuple[{', '.join(self.name(it, is_request) for it in schema['prefixItems'])}]"
        if schema.get("type") == "array":
            item = self.name(schema["items"], is_request)
            return f"Iterable[{item}]" if is_request else f"list[{item}]"
        if schema.get("type") == "object":
            return "Mapping[str, Any]" if is_request else "dict[str, Any]"
        return SCALARS.get(schema.get("type", ""), "Any")

    def define(self, name: str, schema: Schema, is_request: bool) -> str:
        if name in PARSED:
            return name if is_request else PARSED[name][0]
        if "oneOf" in schema:
            self.definitions.setdefault(name, f"{name}: TypeAlias = {self.name(schema, True)}")
        elif "properties" not in schema:
            return self.name(schema, is_request)
        elif is_request:
            name += "Dict"
            self.definitions[name] = self.typed_dict(name, schema)
        else:
            self.definitions[name] = self.reply_class(name, schema)
            self.classes.add(name)
        return name

    def argument(self, name: str, schema: Schema) -> str:
        kind = self.name(schema, True).replace("Iterable[float]", "Vector")
        item = "StrPath" if name in PATHS else "str"
        if kind == "Iterable[str]":
            return f"{item} | Iterable[{item}]"
        return kind.replace("str", item)

    def typed_dict(self, name: str, schema: Schema) -> str:
        kinds = {key: self.argument(key, it) for key, it in schema["properties"].items()}
        if name != "RememberDict":
            kinds = {key: kind.replace("str | Iterable", "Iterable") for key, kind in kinds.items()}
        kinds |= {key: f"Required[{kinds[key]}]" for key in schema.get("required", [])}
        if any(map(keyword.iskeyword, kinds)):
            entries = ", ".join(f"{key!r}: {kind}" for key, kind in kinds.items())
            return f"{name} = TypedDict({name!r}, {{{entries}}}, total=False)"
        doc = docstring(described(schema), "Keys", schema["properties"].items())
        fields = (f"{key}: {kind}" for key, kind in kinds.items())
        return block(f"class {name}(TypedDict, total=False):", [doc, "", *fields])

    def reply_class(self, name: str, schema: Schema) -> str:
        required = schema.get("required", [])
        fields = {key: schema["properties"][key] for key in [*required, *schema["properties"]]}
        body = [docstring(described(schema), "Attributes", fields.items()), ""]
        for key, it in fields.items():
            kind = self.name(it, False)
            omitted = "values" if kind.startswith("list[") and key not in required else ""
            body.append(f"{identifier(key)}: {kind} = field({self.reader(kind) or omitted})")
        return block(f"class {name}(Reply):", body)

    def reader(self, kind: str) -> str:
        """What makes a value of this type from the engine's, unless that is one already."""
        parsers = dict(PARSED.values())
        inner = kind.removesuffix(" | None").removeprefix("list[").removesuffix("]")
        if inner.startswith("tuple["):
            cells = inner.removeprefix("tuple[").removesuffix("]").split(", ")
            parse = (parsers.get(it, it if it in SCALARS.values() else "str") for it in cells)
            return f"rows({', '.join(parse)})"
        if inner in parsers:
            return f"parsed({parsers[inner]})"
        if inner not in self.classes:
            return ""
        return inner if kind == inner else f"{'each' if '[' in kind else 'maybe'}({inner})"


def method(operation: Schema, types: Types) -> str:
    name, (_, request) = operation["name"], types.resolve(operation["request"], True)
    fields, body = dict(request.get("properties", {})), []
    if name == "ingest":
        text = {"type": ["string", "null"]}
        fields |= {key: text | {"description": it} for key, it in READ_OPTIONS.items()}
    needed = request.get("required", []) + LEADING.get(name, [])
    # An optional selection leads, so what must follow it is named.
    leading = [key for key in fields if key in POSITIONAL and key not in needed]
    leading = needed if "id" in needed or not leading else leading
    fields = {key: fields[key] for key in [*leading, *needed, *fields]}
    parameters = ["self"]
    for index, (key, schema) in enumerate(fields.items()):
        kind, default = types.argument(key, schema), schema.get("default")
        if "| Iterable" in kind:
            body.append(f"{key} = many({key})")
        if not isinstance(default, bool | int | str):
            default = None
            kind = kind if key in needed else kind.removesuffix(" | None") + " | None"
        parameters += ["*"] * (index == len(leading) and len(fields) > 1)
        parameters.append(f"{identifier(key)}: {kind}" + f" = {default!r}" * (key not in needed))
    kind = types.name(operation["reply"], False)
    arguments = "locals() | {'pdf_worker': command()}" if name == "ingest" else "locals()"
    call, reader = f"self._store.call({name!r}, self._identity, {arguments})", types.reader(kind)
    if kind == "None":
        body.append(call)
    elif kind in types.classes:
        body.append(f"return {kind}({call})")
    else:
        read = f"{reader}({call}, ())" if reader else f"{call}.value(())"
        body.append(f"return cast({kind!r}, {read})")
    # Within the class, `list` is a method.
    head = f"def {identifier(name)}({', '.join(parameters)}) -> {kind}:"
    head = head.replace("-> list[", "-> builtins.list[")
    return block(head, [docstring(operation["summary"], "Args", fields.items()), *body])


def modules() -> dict[str, str]:
    catalogue = json.loads(_native.schemas())
    types, operations = Types(catalogue), catalogue["operations"]
    methods = [method(operation, types) for operation in operations]
    types.define("Remember", catalogue["requests"]["Remember"], True)
    names = [identifier(operation["name"]) for operation in operations]
    classes = [
        f"from .types import {', '.join(types.definitions)}",
        block("class Operations(Calls):", methods),
        block(
            "class AsyncOperations(AsyncCalls):",
            (f"{name} = awaitable(Operations.{name})" for name in names),
        ),
    ]
    about = '"""What operations take and return."""'
    return {
        "types.py": "\n".join([about, NOTICE, IMPORTS, *types.definitions.values()]),
        "_operations.py": "\n".join(['"""Every operation."""', NOTICE, IMPORTS, *classes]),
    }


def tidied(path: Path, source: str) -> str:
    for step in (["check", "--fix-only", "--quiet", "--select=F401,I"], ["format"]):
        ruff = [sys.executable, "-m", "ruff", *step, f"--stdin-filename={path}"]
        source = subprocess.check_output(ruff, input=source, encoding="utf-8")
    return source


def main() -> None:
    for name, source in modules().items():
        path = PACKAGE / name
        source = tidied(path, source)
        if "--check" not in sys.argv:
            path.write_text(source, "utf-8")
        elif path.read_text("utf-8") != source:
            sys.exit(f"{path} is out of date; run {__file__}")


if __name__ == "__main__":
    main()
