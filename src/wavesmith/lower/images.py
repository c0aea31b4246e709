"""Image loads, stores and samples (RDNA3 and RDNA4, chapter 10).

An intrinsic lists its address operands in the hardware's order. Each gets an operand of its own, as
far as the encoding has room, so that coordinates need no copies to lie side by side.

Ensures: a machine instruction with an `access`, and a result for each dword until `memory.images`.
"""

from __future__ import annotations

from typing import Final

from wavesmith.ir import generic as g
from wavesmith.ir.core import Access
from wavesmith.ir.op import Op
from wavesmith.ir.operands import Source
from wavesmith.lower.bits import from_dwords, to_dwords
from wavesmith.lower.context import Context
from wavesmith.lower.signatures import mismatch
from wavesmith.reader import types
from wavesmith.reader.syntax import Statement, Value

# The value of the field `dim`, the coordinates, and those of them that have gradients.
_DIMENSIONS: Final = {
    "1d": (0, 1, 1),
    "2d": (1, 2, 2),
    "3d": (2, 3, 3),
    "1darray": (4, 2, 1),
    "2darray": (5, 3, 2),
}
_WITH_LEVEL: Final = ("load.mip", "store.mip", "sample.l")
_OPERATIONS: Final = ("load", "store", "sample.lz", "sample.d", *_WITH_LEVEL)


class _Call:
    """The operands: a store's data, dmask, addresses, resource, a sample's sampler and unorm,
    texfailctrl, and the cache policy."""

    def __init__(self, c: Context, s: Statement, operation: str, dimension: str) -> None:
        dim, count, gradients = _DIMENSIONS[dimension]
        count += 2 * gradients if operation == "sample.d" else int(operation in _WITH_LEVEL)
        self.stores = operation.startswith("store")
        samples = operation.startswith("sample")
        operands = s.operands[int(self.stores) :]
        if len(operands) != count + (6 if samples else 4):
            raise mismatch(s)
        self.type = s.operands[0].type if self.stores else s.type
        self.addresses = operands[1 : 1 + count]
        self.descriptors = operands[1 + count : -3 if samples else -2]
        if c.number(operands[-2]) or self.type.kind == types.STRUCT:
            raise c.refuse(f"@{s.detail} with texture fault reporting")
        if not self._has_right_types():
            raise mismatch(s)
        widths = {address.type.bits for address in self.addresses}
        if widths != {32} and (widths != {16} or operation == "sample.d"):
            raise c.refuse(f"@{s.detail} with 16-bit gradients")
        self.aux = c.number(operands[-1])
        self.mods = {
            "dmask": _lowest_bits(c.number(operands[0]) & 15, self.type.count),
            "dim": dim,
            "unorm": c.number(operands[-3]) if samples else 1,
            "a16": int(widths == {16}),
            "d16": int(self.type.element.bits == 16),
        }
        if self.stores and self.mods["dmask"] != c.number(operands[0]):
            raise c.refuse(f"@{s.detail} with fewer values than its dmask has channels")

    def _has_right_types(self) -> bool:
        names = [descriptor.type.name for descriptor in self.descriptors]
        return (
            names == ["<8 x i32>", "<4 x i32>"][: len(names)]
            and self.type.element.bits in (16, 32)
            and self.type.kind != types.ARRAY
            and self.type.count <= 4
            and all(a.type.bits in (16, 32) and a.type.parts == 1 for a in self.addresses)
        )


def _lowest_bits(mask: int, count: int) -> int:
    while mask.bit_count() > count:
        mask ^= 1 << mask.bit_length() - 1
    return mask


def access_image(c: Context, s: Statement, name: str) -> list[Source]:
    """`name` is what follows `image.`, such as sample.lz.2d."""
    b = c.b
    operation, _, dimension = name.rpartition(".")
    if not b.has("rdna"):
        raise c.refuse(f"on {b.target.name}, the image intrinsic @{s.detail}")
    if operation not in _OPERATIONS or dimension not in _DIMENSIONS:
        raise c.refuse(f"the image intrinsic @{s.detail}")
    call = _Call(c, s, operation, dimension)
    dwords = (call.mods["dmask"].bit_count() * call.type.element.bits + 31) // 32
    loaded: list[Source] = []
    if dwords:
        op, srcs = _place_addresses(c, "image_" + operation.replace(".", "_"), call.addresses)
        srcs += [b.join(c.get(descriptor)) for descriptor in call.descriptors]
        if call.stores:
            srcs.insert(0, b.join(to_dwords(b, c.get(s.operands[0]), call.type)[:dwords]))
        inst = b.emit(op, srcs, 0 if call.stores else dwords)
        inst.mods = {key: bits for key, bits in call.mods.items() if bits and key in op.modifiers}
        inst.access = access = Access(g.GLOBAL_SPACE)
        access.aux = call.aux
        access.volatile = call.aux >> 31 != 0
        loaded += inst.results
    if call.stores:
        return []
    unfilled = (s.type.bits + 31) // 32 - dwords
    return from_dwords(b, loaded + [b.undef()] * unfilled, s.type)


def _place_addresses(c: Context, base: str, addresses: list[Value]) -> tuple[Op, list[Source]]:
    """The form with the most address operands, whose last takes all that are left."""
    b = c.b
    element = addresses[0].type
    parts = [c.one(address) for address in addresses]
    dwords = to_dwords(b, parts, c.module.types.vector(len(parts), element))
    count = len(dwords)
    while count > 1 and f"{base}_nsa{count}" not in b.table:
        count -= 1
    op = b.table[f"{base}_nsa{count}" if count > 1 else base]
    return op, [*dwords[: count - 1], b.join(dwords[count - 1 :])]
