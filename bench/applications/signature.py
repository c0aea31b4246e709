"""A kernel's parameters, from the OpenCL types that clang records in the IR."""

import functools
import re
from collections.abc import Callable
from dataclasses import dataclass

from bench.corpus import Entry, opencl

KERNEL = re.compile(r"^define [^@\n]*amdgpu_kernel void @(\w+)\((.*)\) [^(\n]*\{$", re.M)
STRUCT = re.compile(r"^%((?:struct|union)\.[\w.]+) = type (.*)$", re.M)
TOKEN = re.compile(r"%?[\w.]+|\S")
IMAGE_TYPE = "image2d_t"
DTYPES = {
    **{"char": "i1", "short": "i2", "int": "i4", "long": "i8"},
    **{"uchar": "u1", "ushort": "u2", "uint": "u4", "ulong": "u8"},
    **{"half": "f2", "float": "f4", "double": "f8"},
    **{"i8": "u1", "i16": "u2", "i32": "u4", "i64": "u8"},
}


@dataclass
class Layout:
    """One element of a buffer. Bytes that no field covers are padding."""

    size_bytes: int
    align_bytes: int
    fields: dict[tuple[str, bool], list[int]]  # offsets, by dtype and whether in an array

    def add(self, member: "Layout", *, in_array: bool = False) -> None:
        start = self.size_bytes + -self.size_bytes % member.align_bytes
        for (dtype, nested), offsets in member.fields.items():
            found = self.fields.setdefault((dtype, nested or in_array), [])
            found += [start + offset for offset in offsets]
        self.size_bytes = start + member.size_bytes
        self.align_bytes = max(self.align_bytes, member.align_bytes)

    @property
    def has_floats(self) -> bool:
        return any(dtype[0] == "f" for dtype, _ in self.fields)

    @property
    def has_integers(self) -> bool:
        return any(dtype[0] != "f" for dtype, _ in self.fields)


@dataclass
class Parameter:
    kind: str  # value, buffer (or the texels of an image), local, or image if it is unused
    type_name: str  # without its star
    layout: Layout
    used: bool


@dataclass
class Signature:
    name: str
    parameters: list[Parameter]
    group: tuple[int, ...] | None  # if the kernel requires one
    dimensions: int


def vector_layout(dtype: str, length: int = 1) -> Layout:
    size = int(dtype[1])
    padded = size << (length - 1).bit_length()
    return Layout(padded, padded, {(dtype, True): list(range(0, size * length, size))})


def _parse_type(tokens: list[str], struct: Callable[[str], Layout]) -> Layout:
    """Take one LLVM type off the end of the reversed tokens."""
    token = tokens.pop()
    if token.startswith("%"):
        return struct(token[1:])
    if token == "<":
        length, _, element, _ = (tokens.pop() for _ in range(4))
        return vector_layout(DTYPES[element], int(length))
    if token not in "[{":
        size = int(DTYPES[token][1])
        return Layout(size, size, {(DTYPES[token], False): [0]})
    layout = Layout(0, 1, {})
    if token == "[":
        length, _ = int(tokens.pop()), tokens.pop()
        element = _parse_type(tokens, struct)
        for _ in range(length):
            layout.add(element, in_array=True)
        tokens.pop()
        return layout
    layout.add(_parse_type(tokens, struct))
    while tokens.pop() == ",":
        layout.add(_parse_type(tokens, struct))
    layout.size_bytes += -layout.size_bytes % layout.align_bytes
    return layout


def struct_layout(name: str, definitions: dict[str, str]) -> Layout:
    tokens = TOKEN.findall(definitions[name])[::-1]
    return _parse_type(tokens, lambda inner: struct_layout(inner, definitions))


def _metadata(text: str, head: str, key: str) -> str:
    reference = re.search(rf"!{key} (!\d+)", head)
    return re.search(rf"^{reference[1]} = !\{{(.*)\}}", text, re.M)[1] if reference else ""


def _layout(type_name: str, struct: Callable[[str], Layout | None]) -> Layout:
    word = re.match(r"(?:struct )?(\w+)", type_name)[1]
    if word in DTYPES:
        length = re.search(r"ext_vector_type\((\d+)", type_name)
        return vector_layout(DTYPES[word], int(length[1]) if length else 1)
    return word != "void" and struct(word) or vector_layout("u4")


def _parameter(declaration: str, type_name: str, struct) -> Parameter:
    if type_name == IMAGE_TYPE and "readnone" not in declaration:
        return Parameter("buffer", type_name, vector_layout("f4", 4), used=True)
    if type_name.startswith(("image", "sampler")):
        return Parameter("image", type_name, vector_layout("u4"), used=False)
    kind = "local" if "addrspace(3)" in declaration else "buffer" if "*" in type_name else "value"
    used = "readnone" not in declaration
    layout = _layout(type_name, struct) if used else vector_layout("u4")
    return Parameter(kind, type_name.rstrip("*"), layout, used)


def read_signature(entry: Entry) -> Signature:
    text = entry.text()
    kernel = KERNEL.search(text)

    @functools.cache
    def source_structs() -> dict[str, str]:
        """The optimiser drops most struct types, so they come from the front end's output."""
        return dict(STRUCT.findall(opencl.unoptimised(entry)))

    def struct(name: str) -> Layout | None:
        definitions = dict(STRUCT.findall(text))
        definitions = definitions if f"struct.{name}" in definitions else source_structs()
        known = f"struct.{name}" in definitions
        return struct_layout(f"struct.{name}", definitions) if known else None

    declarations = re.findall(r"(.*?) %[\w.]+(?:, |$)", kernel[2])
    names = re.findall(r'!"([^"]*)"', _metadata(text, kernel[0], "kernel_arg_base_type"))
    parameters = [_parameter(*pair, struct) for pair in zip(declarations, names, strict=True)]
    group = re.findall(r"i32 (\d+)", _metadata(text, kernel[0], "reqd_work_group_size"))
    axes = re.findall(r"@llvm\.amdgcn\.work(?:item|group)\.id\.([xyz])", text)
    dimensions = 1 + "xyz".index(max(axes, default="x"))
    return Signature(kernel[1], parameters, tuple(map(int, group)) or None, dimensions)
