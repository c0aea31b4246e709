"""The AMDGPU intrinsics. Names are without `llvm.amdgcn.` and their type suffixes."""

from __future__ import annotations

from typing import Final

from wavesmith.ir import generic as g
from wavesmith.ir.evaluate import DWORD, zeros_of_range
from wavesmith.ir.kernel import WAVE_ID, WORKITEM_IDS
from wavesmith.ir.operands import Source
from wavesmith.lower import barriers, origins
from wavesmith.lower.bits import zero_extend
from wavesmith.lower.context import Context
from wavesmith.lower.pointers import aperture
from wavesmith.lower.signatures import mismatch, require
from wavesmith.reader.syntax import Statement
from wavesmith.reader.types import round_up

_INPUTS: Final = {
    "workgroup.id.x": 32,
    "workgroup.id.y": 32,
    "workgroup.id.z": 32,
    "dispatch.ptr": 64,
    "queue.ptr": 64,
    "kernarg.segment.ptr": 64,
    "dispatch.id": 64,
}
_WORKITEM_AXES: Final = {"workitem.id.x": 0, "workitem.id.y": 1, "workitem.id.z": 2}
_WITH_ONE_CONSTANT: Final = (
    "s.sleep s.setprio s.nop s.waitcnt s.sethalt s.wait.loadcnt s.wait.storecnt s.wait.dscnt "
    "s.wait.kmcnt s.wait.expcnt s.wait.samplecnt s.wait.bvhcnt"
).split()
_SPACES: Final = {"is.shared": g.LDS_SPACE, "is.private": g.PRIVATE_SPACE}
_BUFFER_PREFIXES: Final = ("raw.ptr.buffer.", "raw.buffer.")
_LOADS_TO_LDS: Final = (
    "raw.ptr.buffer.load.lds",
    "raw.buffer.load.lds",
    "global.load.lds",
    "load.to.lds",
)
_ID_BITS: Final = 10
_WAVE_ID_START: Final = 25  # in TTMP8
_HSA_TRAP: Final = 2
_GET_DOORBELL: Final = 128  # a message, as is the next
_INTERRUPT: Final = 1
_WAVE_ABORT: Final = 0x400  # above the doorbell's number
_HALT: Final = 5


def lower_amdgcn(c: Context, s: Statement, name: str) -> list[Source]:
    if not s.operands and s.type.bits and not name.startswith("s."):
        value = _launch_value(c, s, name)
        if value.width != s.type.bits or s.type.count != 1:
            raise mismatch(s)
        return [value]
    if name in barriers.NAMES and s.type.parts == 0:
        barriers.lower_barrier(c, s, name)
        return []
    return _lower_operation(c, s, name)


def _lower_operation(c: Context, s: Statement, name: str) -> list[Source]:
    """Most kernels have none of these, so their modules are imported on demand."""
    from wavesmith.lower import buffers, clocks, lanes, matrix, small_floats, transposes, votes
    from wavesmith.lower.images import access_image
    from wavesmith.lower.instructions import lower_instruction

    if name in lanes.SIGNATURES:
        return lanes.lower_lanes(c, s, name)
    if name in votes.SIGNATURES:
        return votes.lower_vote(c, s, name)
    if name in clocks.SIGNATURES:
        return clocks.read_clock(c, s, name)
    if name.startswith(matrix.PREFIXES):
        return matrix.lower_matrix(c, s, name)
    if small_floats.is_small_conversion(name):
        return small_floats.convert_small(c, s)
    if name == "make.buffer.rsrc":
        return buffers.make_resource(c, s)
    if name.replace(".async", "") in _LOADS_TO_LDS:
        buffers.load_to_lds(c, s, name.startswith(_BUFFER_PREFIXES), ".async" in name)
        return []
    if name in transposes.INSTRUCTIONS:
        return transposes.load_transposed(c, s, name)
    if name.startswith(_BUFFER_PREFIXES):
        return buffers.access_buffer(c, s, name.partition("buffer.")[2])
    if name in _SPACES:
        require(s, "wp")
        return [c.b.binary(g.EQ, c.b.split(c.one(s.operands[0]))[-1], aperture(c, _SPACES[name]))]
    if name.startswith("image."):
        return access_image(c, s, name[len("image.") :])
    if s.type.parts == 0 and _lower_effect(c, s, name):
        return []
    parts = lower_instruction(c, s, name)
    if parts is None:
        raise c.refuse(f"the intrinsic @{s.detail}")
    return parts


def _launch_value(c: Context, s: Statement, name: str) -> Source:
    b = c.b
    if name in _WORKITEM_AXES:
        return _workitem_id(c, _WORKITEM_AXES[name])
    if name.endswith(".ptr") and s.result is not None and name != "queue.ptr":
        c.frame.origins[s.result] = origins.KERNARG
    if name.startswith("workgroup.id.") and name in _INPUTS and b.has("architected_sgprs"):
        ids = c.input(name.replace(".", "_"))
        if name.endswith("x"):
            return ids
        return b.with_number(g.LSHR, ids, 16) if name.endswith("z") else zero_extend(b, ids, 16)
    if name == "wave.id":
        if not b.has("architected_sgprs"):
            raise c.lacks(s)
        return zero_extend(b, b.with_number(g.LSHR, c.input(WAVE_ID), _WAVE_ID_START), 5)
    if name in _INPUTS:
        return c.input(name.replace(".", "_"), _INPUTS[name])
    if name == "implicitarg.ptr":
        c.uses_hidden_arguments = True
        start = round_up(c.explicit_kernarg_bytes, 8)
        return b.with_number(g.ADD, c.input("kernarg_segment_ptr", 64), start)
    if name == "wavefrontsize":
        return b.const(b.target.wave_size)
    if name == "groupstaticsize":
        return b.const(c.kernel.lds_bytes)
    raise c.refuse(f"the intrinsic @{s.detail}")


def _workitem_id(c: Context, axis: int) -> Source:
    """The fields of the axes that the descriptor does not ask for are zero."""
    b = c.b
    kernel = c.kernel
    sizes = kernel.required_shape or [kernel.max_workgroup_size] * 3
    if sizes[axis] == 1:
        return b.const(0)
    ids = c.input(WORKITEM_IDS)
    ids.inst.flags = g.PER_LANE
    ids.zeros = DWORD
    for index in range(kernel.workitem_dimensions):
        ids.zeros ^= (DWORD ^ zeros_of_range(sizes[index] - 1, 0, 32)) << _ID_BITS * index
    return b.with_number(g.AND, b.with_number(g.LSHR, ids, _ID_BITS * axis), (1 << _ID_BITS) - 1)


def trap(c: Context) -> None:
    """Where s_trap may do nothing, also tell the queue to abort, and halt until it does."""
    b = c.b
    b.emit_machine(b.op("s_trap"), [b.const(_HSA_TRAP)])
    if b.has("trap2_nop_bug"):
        doorbell = b.emit_machine(b.op("s_sendmsg_rtn_b32"), [b.const(_GET_DOORBELL)]).results[0]
        request = b.with_number(g.OR, b.with_number(g.AND, doorbell, _WAVE_ABORT - 1), _WAVE_ABORT)
        b.emit_machine(b.op("s_sendmsg"), [b.const(_INTERRUPT), request])
        b.emit_machine(b.op("s_sethalt"), [b.const(_HALT)])


def _lower_effect(c: Context, s: Statement, name: str) -> bool:
    b = c.b
    if name == "sched.barrier":
        require(s, "-w")
        b.emit(g.SCHEDULE_BARRIER, []).mods = {"mask": c.number(s.operands[0])}
    elif name == "sched.group.barrier":
        require(s, "-www")
        mask, size, sync_id = [c.number(operand) for operand in s.operands]
        b.emit(g.SCHEDULE_GROUP, []).mods = {"mask": mask, "size": size, "sync_id": sync_id}
    elif name in _WITH_ONE_CONSTANT:
        require(s, "-w")
        if not b.has(name.replace(".", "_")):
            raise c.lacks(s)
        b.emit_machine(b.op(name.replace(".", "_")), [b.const(c.number(s.operands[0]) & 0xFFFF)])
    elif name == "s.setreg":
        from wavesmith.lower.mode import set_mode

        set_mode(c, s)
    elif name == "s.sendmsg" or name == "s.sendmsghalt":
        require(s, "-wd")
        message = b.const(c.number(s.operands[0]) & 0xFFFF)
        b.emit_machine(b.op(name.replace(".", "_")), [message, c.one(s.operands[1])])
    else:
        return name == "iglp.opt"  # asks for interleaving, which the scheduler does anyway
    return True
