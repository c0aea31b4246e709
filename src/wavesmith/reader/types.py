"""LLVM's types, laid out as on AMD GPUs. Equal types within one module are one object."""

from __future__ import annotations

from typing import Final

VOID: Final = 0
INT: Final = 1
FLOAT: Final = 2  # half, float and double
BFLOAT: Final = 3
POINTER: Final = 4
VECTOR: Final = 5
ARRAY: Final = 6
STRUCT: Final = 7
OTHER: Final = 8  # named by the text but not one that values of ours can have

_POINTER_BITS: Final = {2: 32, 3: 32, 5: 32, 6: 32, 7: 160, 8: 128, 9: 192}


class Type:
    def __init__(self, kind: int, name: str, bits: int = 0) -> None:
        self.kind = kind
        self.name = name
        self.bits = bits  # of a scalar or a vector
        self.space = 0  # of a pointer
        self.count = 1  # of a vector's or an array's elements
        self.element = self  # likewise; a scalar is its own element
        self.fields: list[Type] = []
        self.offsets: list[int] = []  # of the fields, in bytes
        self.store_bytes = (bits + 7) // 8
        self.align_bytes = 1 << max(self.store_bytes - 1, 0).bit_length()
        if kind == INT:
            self.align_bytes = min(self.align_bytes, 8)
        self.size_bytes = round_up(self.store_bytes, self.align_bytes)  # with padding
        # The values that stand for it once lowered: past 64 bits, a scalar is its dwords.
        self.parts = 1 if bits <= 64 else (bits + 31) // 32
        self.leaves = self.parts  # an empty member counts too: it still has to be visited
        self.unsupported = name if kind == OTHER else ""  # the part of it that we cannot hold


def round_up(count: int, unit: int) -> int:
    return (count + unit - 1) // unit * unit


class Types:
    """The types of one module, by their spelling."""

    def __init__(self) -> None:
        self.known: dict[str, Type] = {}
        self._add(Type(VOID, "void")).parts = 0
        for name, bits in (("half", 16), ("float", 32), ("double", 64)):
            self._add(Type(FLOAT, name, bits))
        self._add(Type(BFLOAT, "bfloat", 16))
        for name in ("fp128", "x86_fp80", "ppc_fp128", "x86_amx", "label", "metadata", "token"):
            self._add(Type(OTHER, name))
        self.void = self.known["void"]
        self.i1 = self.integer(1)

    def _add(self, type: Type) -> Type:
        self.known[type.name] = type
        return type

    def integer(self, bits: int) -> Type:
        name = f"i{bits}"
        return self.known.get(name) or self._add(Type(INT, name, bits))

    def pointer(self, space: int) -> Type:
        name = f"ptr addrspace({space})"
        type = self.known.get(name)
        if type is None:
            type = self._add(Type(POINTER, name, _POINTER_BITS.get(space, 64)))
            type.space = space
            if space not in (0, 1, 3, 4, 5, 8):
                type.unsupported = name
        return type

    def vector(self, count: int, element: Type) -> Type:
        name = f"<{count} x {element.name}>"
        type = self.known.get(name)
        if type is None:
            type = self._repeat(Type(VECTOR, name, count * element.bits), count, element)
        return type

    def array(self, count: int, element: Type) -> Type:
        name = f"[{count} x {element.name}]"
        type = self.known.get(name)
        if type is None:
            type = self._repeat(Type(ARRAY, name), count, element)
            type.align_bytes = element.align_bytes
            type.size_bytes = type.store_bytes = count * element.size_bytes
        return type

    def _repeat(self, type: Type, count: int, element: Type) -> Type:
        type.count = count
        type.element = element
        type.parts = count * element.parts
        type.leaves = max(1, count * element.leaves)
        type.unsupported = element.unsupported
        return self._add(type)

    def struct(self, fields: list[Type], packed: bool, name: str = "") -> Type:
        if not name:
            name = "{ " + ", ".join([field.name for field in fields]) + " }"
            name = f"<{name}>" if packed else name
        type = self.known.get(name)
        if type is not None:
            return type
        type = self._add(Type(STRUCT, name))
        type.fields = fields
        type.parts = end = 0
        for field in fields:
            if not packed:
                end = round_up(end, field.align_bytes)
                type.align_bytes = max(type.align_bytes, field.align_bytes)
            type.offsets.append(end)
            end += field.size_bytes
            type.parts += field.parts
            type.unsupported = type.unsupported or field.unsupported
        type.leaves = max(1, sum([field.leaves for field in fields]))
        type.size_bytes = type.store_bytes = round_up(end, type.align_bytes)
        return type
