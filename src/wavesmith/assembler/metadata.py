"""The YAML between `.amdgpu_metadata` and its end, typed and checked as llvm-mc does.

LLVM types a scalar by its text alone, quoted or not, unless it has a tag such as `!str`.
"""

from __future__ import annotations

import re
from typing import Any, Final

import yaml

from wavesmith.assembler.source import Line
from wavesmith.codeobject.descriptor import DESCRIPTOR_SUFFIX
from wavesmith.errors import InputError

_MAX_DEPTH: Final = 16
_INTEGER: Final = re.compile(r"-?(?:0[xX][0-9a-fA-F]{1,16}|0[bB][01]{1,64}|[0-9]{1,20})")
_FLOAT: Final = re.compile(r"[-+]?(?:[0-9]++\.?[0-9]*+|\.[0-9]++)(?:[eE][-+]?[0-9]+)?")
_KERNEL_NEEDS: Final[dict[str, type]] = {
    ".kernarg_segment_size": int,
    ".kernarg_segment_align": int,
    ".group_segment_fixed_size": int,
    ".private_segment_fixed_size": int,
    ".wavefront_size": int,
    ".sgpr_count": int,
    ".vgpr_count": int,
    ".max_flat_workgroup_size": int,
}
_ARGUMENT_NEEDS: Final[dict[str, type]] = {".size": int, ".offset": int, ".value_kind": str}
_KIND_NAMES: Final[dict[type, str]] = {int: "a number", str: "a string", list: "a list"}


def parse_metadata(lines: list[Line], supplied: dict[str, dict[str, int]]) -> dict[str, object]:
    """`supplied` has keys to set, for the kernel of each symbol, or under "" for any other."""
    text = "\n".join([line.text.expandtabs() for line in lines])
    loader = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
    try:
        events = _events(text, loader)
        metadata: Any = _build(events[::-1]) if events else None
    except yaml.YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        line = lines[min(mark.line if mark else 0, len(lines) - 1)]
        problem = getattr(error, "problem", None) or "it has a control character"
        raise InputError(f"the metadata is not YAML: {problem}", line.number, line.file) from None
    _check(metadata, {"amdhsa.version": list, "amdhsa.kernels": list}, "the metadata")
    for kernel in metadata["amdhsa.kernels"]:
        _check(kernel, {".name": str, ".symbol": str}, "a kernel's metadata")
        name = kernel[".symbol"].removesuffix(DESCRIPTOR_SUFFIX)
        kernel.update(supplied.get(name, supplied.get("", {})))
        _check(kernel, _KERNEL_NEEDS, "a kernel's metadata")
        if ".args" in kernel:
            _check(kernel, {".args": list}, f"the metadata of '{kernel['.name']}'")
        for argument in kernel.get(".args", []):
            _check(argument, _ARGUMENT_NEEDS, f"an argument of '{kernel['.name']}'")
    return dict(metadata)


def _events(text: str, loader: Any) -> list[Any]:
    """The events of the first document. Reading stops where nesting gets too deep."""
    events: list[Any] = []
    depth = 0
    for event in yaml.parse(text, loader):
        if isinstance(event, yaml.DocumentEndEvent):
            break
        if isinstance(event, yaml.AliasEvent):
            raise InputError("the metadata may not use YAML aliases")
        depth += isinstance(event, yaml.CollectionStartEvent)
        depth -= isinstance(event, yaml.CollectionEndEvent)
        if depth > _MAX_DEPTH:
            raise InputError(f"the metadata nests deeper than the limit of {_MAX_DEPTH}")
        if isinstance(event, (yaml.NodeEvent, yaml.CollectionEndEvent)):
            events.append(event)
    return events


def _build(events: list[Any]) -> Any:
    """Takes one value's events off the end of the list."""
    event = events.pop()
    if isinstance(event, yaml.ScalarEvent):
        return _scalar(event.value, event.tag or "")
    items: list[Any] = []
    while not isinstance(events[-1], yaml.CollectionEndEvent):
        items.append(_build(events))
    events.pop()
    if isinstance(event, yaml.SequenceStartEvent):
        return items
    mapping: dict[str, Any] = {}
    for key, value in zip(items[::2], items[1::2], strict=True):
        if not isinstance(key, str) or key in mapping:
            raise InputError(f"in the metadata, the key {key!r} is repeated or is not a string")
        mapping[key] = value
    return mapping


def _scalar(text: str, tag: str) -> object:
    if tag == "!nil":
        return None
    if tag == "!str":
        return text
    if _INTEGER.fullmatch(text):
        octal = text.lstrip("-").startswith("0") and not text.strip("-01234567")
        value = int(text, 8 if octal else 10 if text.lstrip("-").isdigit() else 0)
        if -(1 << 63) <= value < 1 << 64:
            return value
    if text in ("true", "false"):
        return text == "true"
    return float(text) if _FLOAT.fullmatch(text) else text


def _check(entry: object, needs: dict[str, type], what: str) -> None:
    if not isinstance(entry, dict):
        raise InputError(f"{what} must be a map")
    for key, kind in needs.items():
        if type(entry.get(key)) is not kind:
            raise InputError(f"{what} needs {key}, as {_KIND_NAMES[kind]}")
