"""memcpy, memmove and memset: unrolled if short and of known length, else as loops."""

from __future__ import annotations

from typing import Final

from wavesmith.ir import generic as g
from wavesmith.ir.core import Access
from wavesmith.ir.operands import Imm, Source
from wavesmith.lower.bits import resize, zero_extend
from wavesmith.lower.context import Context
from wavesmith.lower.control import FlowBuilder
from wavesmith.lower.memory import describe, load_bytes, store_bytes
from wavesmith.reader.syntax import Statement

_UNROLLED_BYTES: Final = 1024
_BATCH_BYTES: Final = 64  # loaded before any is stored
_TRIP_BYTES: Final = 16


class Transfer:
    """Copies from `source`, or with no `reads`, fills with the dword in it."""

    def __init__(
        self, b: FlowBuilder, target: Source, writes: Access, source: Source, reads: Access | None
    ) -> None:
        self.b = b
        self.target = target
        self.writes = writes
        self.source = source
        self.reads = reads

    def run(self, length: Source, may_overlap: bool) -> None:
        b = self.b
        zero = b.const(0, length.width)
        batch = _UNROLLED_BYTES // 4 if may_overlap else _BATCH_BYTES
        if isinstance(length, Imm) and length.bits <= (batch if may_overlap else _UNROLLED_BYTES):
            for offset in range(0, length.bits, batch):
                self._move(zero, offset, min(batch, length.bits - offset))
        elif may_overlap:
            backward = b.binary(g.ULT, self.source, self.target)
            self._loop(zero, length, 1, backward)
        else:
            bulk = b.with_number(g.AND, length, -_TRIP_BYTES)
            self._loop(zero, bulk, _TRIP_BYTES, b.const(0, 1))
            if isinstance(length, Imm):
                self._move(bulk, 0, length.bits % _TRIP_BYTES)
            else:
                self._loop(bulk, length, 1, b.const(0, 1))

    def _loop(self, start: Source, end: Source, step: int, backward: Source) -> None:
        b = self.b
        depth = len(b.path)
        body, after = b.new_block([]), b.new_block([])
        b.branch(b.binary(g.NE, start, end), body, [], after, [])
        b.descend(body)
        index = b.join(b.begin_loop(b.split(start)))
        following = b.with_number(g.ADD, index, step)
        self._move(b.select(backward, b.binary(g.SUB, end, following), index), 0, step)
        b.end_loop(b.binary(g.NE, following, end), b.split(following))
        b.jump(after, [])
        b.ascend(depth)
        b.descend(after)

    def _move(self, index: Source, offset: int, size: int) -> None:
        data = [self.source] * ((size + 3) // 4)
        if self.reads is not None:
            data = load_bytes(self.b, self._at(self.source, index), self.reads.piece(offset, size))
        store_bytes(self.b, self._at(self.target, index), self.writes.piece(offset, size), data)

    def _at(self, base: Source, index: Source) -> list[Source]:
        return [
            self.b.binary(g.ADD, base, resize(self.b, [index], index.width, base.width, False)[0])
        ]


def block_operation(c: Context, s: Statement, name: str) -> None:
    b = c.b
    target, source, length, volatile = s.operands
    writes = describe(c, target, 1)
    writes.volatile = c.number(volatile) != 0
    count = zero_extend(b, c.one(length), length.type.bits)
    if name.startswith("memset"):
        fill = b.with_number(g.MUL, zero_extend(b, c.one(source), 8), 0x01010101)
        Transfer(b, c.one(target), writes, fill, None).run(count, False)
        return
    reads = describe(c, source, 1)
    reads.volatile = writes.volatile
    apart = reads.object != writes.object and reads.object != "" and writes.object != ""
    spaces = {source.type.space, target.type.space}
    may_overlap = name == "memmove" and not apart and (len(spaces) == 1 or spaces <= {0, 1, 4})
    if name == "memmove" and not apart and not may_overlap and g.FLAT_SPACE in spaces:
        raise c.refuse("llvm.memmove between a flat pointer and LDS or private memory")
    Transfer(b, c.one(target), writes, c.one(source), reads).run(count, may_overlap)
