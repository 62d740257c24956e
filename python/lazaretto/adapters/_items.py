"""The items of OpenAI's Responses API: who wrote one, what it says, and what can stand for it."""

from collections.abc import Callable, Iterator
from typing import Any

from .._native import mask_secrets
from ._records import encodable

Item = dict[str, Any]

WITHHELD = "[withheld: this content is held for review, or has expired]"
# Marks an item of a type that cannot do without its content.
_GAP = "withheld"
# The model's own. Any other type, known or not, may carry what a tool returned.
_MODEL_TYPES = {
    "apply_patch_call",
    "compaction",
    "computer_call",
    "custom_tool_call",
    "function_call",
    "local_shell_call",
    "mcp_approval_request",
    "reasoning",
    "shell_call",
}
_FRAME = ("type", "id", "call_id", "role", "status")
# Fields that are not prose, and that the API needs byte for byte.
_OPAQUE = {*_FRAME, "encrypted_content", "signature", "file_data", "file_url", "image_url"}


def kind(item: Item) -> str:
    return str(item.get("type") or "message")


def role(item: Item) -> str:
    if kind(item) == "message":
        return str(item.get("role"))
    return "assistant" if kind(item) in _MODEL_TYPES else "tool"


def _is_opaque(owner: Item, key: str) -> bool:
    is_image = key == "result" and owner.get("type") == "image_generation_call"
    return isinstance(owner[key], str) and (key in _OPAQUE or is_image)


def _rewritten(value: Any, rewrite: Callable[[str], str]) -> Any:
    if isinstance(value, dict):
        return {k: v if _is_opaque(value, k) else _rewritten(v, rewrite) for k, v in value.items()}
    if isinstance(value, list | tuple):
        return [_rewritten(inner, rewrite) for inner in value]
    return rewrite(value) if isinstance(value, str) else value


def masked(item: Item) -> tuple[Item, str]:
    """The item with its credentials masked, and all its prose."""
    prose = []

    def mask(text: str) -> str:
        plain = encodable(text)
        prose.append(mask_secrets(plain))
        return text if prose[-1] == plain else prose[-1]

    return _rewritten(item, mask), "\n".join(prose)


def stand_in(item: Item) -> Item:
    """The item without its content, so that calls and their outputs still pair up."""
    frame = {key: item[key] for key in _FRAME if key in item}
    match kind(item):
        case "message" if role(item) == "assistant" and "id" in item:
            text = {"type": "output_text", "text": WITHHELD, "annotations": []}
            return frame | {"content": [text]}
        case "message":
            return frame | {"content": WITHHELD}
        case "function_call":
            return frame | {"name": item.get("name"), "arguments": "{}"}
        case "function_call_output" | "custom_tool_call_output":
            return frame | {"output": WITHHELD}
    return frame | {_GAP: True}


def without_gaps(newest_first: list[Item]) -> list[Item]:
    """Oldest first. The API takes no half of a call, and no reasoning that leads to nothing."""
    broken = {item["call_id"] for item in newest_first if _GAP in item and "call_id" in item}
    kept, next_is_gone = [], False
    for item in newest_first:
        leads_nowhere = next_is_gone and kind(item) == "reasoning"
        next_is_gone = _GAP in item or item.get("call_id") in broken or leads_nowhere
        if not next_is_gone:
            kept.append(item)
    return kept[::-1]


def calls(items: Iterator[Item]) -> Iterator[tuple[str, str]]:
    """Each call's id, and its tool's name."""
    return ((it["call_id"], it["name"]) for it in items if "call_id" in it and it.get("name"))
