"""Whether two memory accesses of one lane can touch the same bytes."""

from __future__ import annotations

from wavesmith.ir import generic as g
from wavesmith.ir.core import Access, Inst
from wavesmith.ir.op import IMAGE, STORES


def memory_of(access: Access) -> int:
    """A bit each for device memory, LDS and scratch."""
    space = access.space
    return (
        7
        if space == g.FLAT_SPACE
        else 2
        if space == g.LDS_SPACE
        else 4
        if space == g.PRIVATE_SPACE
        else 1
    )


def may_overlap(a: Access, b: Access) -> bool:
    if not memory_of(a) & memory_of(b):
        return False
    if a.base and a.base == b.base and a.space == b.space:
        apart = b.offset_bytes - a.offset_bytes
        return -b.size_bytes < apart < a.size_bytes
    return not a.object or not b.object or a.object == b.object


def is_ordered(access: Access) -> bool:
    """Whether it must keep its place among all other accesses."""
    return access.volatile or access.ordering != ""


def is_load(inst: Inst) -> bool:
    """Whether it only reads memory or an image, in no particular order. Before `memory`."""
    access = inst.access
    if access is None or is_ordered(access):
        return False
    return inst.op is g.LOAD or inst.op.flags & (IMAGE | STORES) == IMAGE
