"""Branches, calls, barriers, the MODE register, and instructions that only affect timing."""

from __future__ import annotations

import numpy as np

from wavesmith.emulator.faults import Array, Fault
from wavesmith.emulator.machine import Cohort
from wavesmith.emulator.memory import IMAGE_BASE, PRIVATE_APERTURE, SHARED_APERTURE
from wavesmith.emulator.operands import Action, Operands, do_nothing, immediate, source_named
from wavesmith.errors import Unsupported
from wavesmith.ir.core import Inst
from wavesmith.ir.operands import EXECZ, M0, SCC, VCCZ, Def, Use

# What an action returns instead of an address.
END = -1
BARRIER = -2
MODE_CHANGED = -3

# Bits of MODE.
INDEXING = 1 << 27
SKIPPING = 1 << 28

# The flag that a branch tests, and the value on which it is taken.
_CONDITIONS = {
    "s_cbranch_scc0": (SCC, False),
    "s_cbranch_scc1": (SCC, True),
    "s_cbranch_vccz": (VCCZ, True),
    "s_cbranch_vccnz": (VCCZ, False),
    "s_cbranch_execz": (EXECZ, True),
    "s_cbranch_execnz": (EXECZ, False),
}
_WITHOUT_EFFECT = """
    s_nop v_nop ds_nop s_sleep s_wakeup s_setprio s_clause s_delay_alu s_inst_prefetch s_version
    s_waitcnt s_waitcnt_vmcnt s_waitcnt_vscnt s_waitcnt_lgkmcnt s_waitcnt_expcnt s_waitcnt_depctr
    s_wait_idle s_sendmsg s_incperflevel s_decperflevel s_ttracedata s_ttracedata_imm v_clrexcp
    s_cbranch_cdbgsys s_cbranch_cdbguser s_cbranch_cdbgsys_or_user s_cbranch_cdbgsys_and_user
    s_icache_inv s_dcache_inv s_dcache_inv_vol s_dcache_wb s_dcache_wb_vol s_gl1_inv v_pipeflush
    buffer_inv buffer_wbl2 buffer_gl0_inv buffer_gl1_inv s_atc_probe s_atc_probe_buffer
    buffer_invl2 buffer_wbinvl1 buffer_wbinvl1_vol global_inv global_wb global_wbinv s_sleep_var
    s_wait_loadcnt s_wait_storecnt s_wait_dscnt s_wait_kmcnt s_wait_expcnt s_wait_samplecnt
    s_wait_bvhcnt s_wait_loadcnt_dscnt s_wait_storecnt_dscnt s_buffer_prefetch_data
    s_prefetch_data s_prefetch_data_pc_rel s_prefetch_inst s_prefetch_inst_pc_rel
"""

# Hardware registers.
_MODE, _TRAP_STATUS, _SHADER_CYCLES = 1, 3, 29
_FIXED_REGISTERS = {
    _TRAP_STATUS: 0,  # exceptions are not recorded
    30: 0,  # SHADER_CYCLES_HI
    15: SHARED_APERTURE | PRIVATE_APERTURE >> 16,  # SH_MEM_BASES
    **dict.fromkeys((4, 20, 23, 24), 0),  # HW_ID, XCC_ID, HW_ID1 and HW_ID2: one compute unit
}
_DEBUG_TRAP = 3
_WORKGROUP_BARRIER = 0xFFFF
_REAL_TIME_MESSAGE = 131


def branch_target(inst: Inst) -> int:
    distance = immediate(inst.srcs[0]) & 0xFFFF
    return inst.offset_bytes + 4 + 4 * ((distance ^ 0x8000) - 0x8000)


def is_direct_branch(inst: Inst) -> bool:
    return inst.op.base in _CONDITIONS or inst.op.base == "s_branch"


def _checked(pc: int) -> int:
    if pc < 0:
        raise Fault(f"jumps to address {pc + IMAGE_BASE:#x}, outside the code")
    return pc


def _translate_branch(inst: Inst, operands: Operands) -> Action:
    goal = _checked(branch_target(inst))
    if inst.op.base == "s_branch":
        return lambda waves: goal
    flag, taken_on = _CONDITIONS[inst.op.base]
    read = operands.flag(flag)
    return lambda waves: goal if waves.agreed(read(waves)) == taken_on else None


def _translate_jump(inst: Inst, operands: Operands) -> Action:
    """s_getpc, s_setpc, s_swappc and s_call: save the next address, jump, or both."""
    following = np.array([IMAGE_BASE + inst.offset_bytes + 4], np.uint64)
    save = operands.writer(inst.defs[0], 64) if inst.defs else None
    is_relative = inst.op.base == "s_call_b64"
    read = operands.reader(inst.srcs[0], 64) if inst.srcs and not is_relative else None

    def run(waves: Cohort) -> int | None:
        goal = _checked(branch_target(inst)) if is_relative else None
        if read:
            goal = _checked(waves.agreed(read(waves)) - IMAGE_BASE)
        if save:
            save(waves, following)
        return goal

    return run


def _translate_trap(inst: Inst, operands: Operands) -> Action:
    if inst.op.base == "s_trap" and immediate(inst.srcs[0]) == _DEBUG_TRAP:
        return do_nothing  # as without a debugger
    raise Fault("stops the kernel")


def _translate_split_barrier(inst: Inst, operands: Operands) -> Action:
    """Waves meet at the wait, which is as late as hardware lets any of them go on."""
    if immediate(inst.srcs[0]) & 0xFFFF != _WORKGROUP_BARRIER:
        raise Unsupported("uses a barrier other than the workgroup's, which is not emulated")
    waits = inst.op.base == "s_barrier_wait"
    problem = "waits for ever, as the wave has not signalled" if waits else "signals twice"

    def run(waves: Cohort) -> int | None:
        wrong = waves.machine.signalled[waves.rows] != waits
        if wrong.any():
            raise Fault(problem, wrong)
        waves.machine.signalled[waves.rows] = not waits
        return BARRIER if waits else None

    return run


def _set_mode(waves: Cohort, start: int, count: int, value: int) -> int:
    mask = (1 << count) - 1 << start & 0xFFFFFFFF
    waves.mode = waves.mode & ~mask | value << start & mask
    return MODE_CHANGED


def _hardware_field(inst: Inst) -> tuple[int, int, int]:
    """The register, the first bit and the number of bits."""
    packed = immediate(source_named(inst, "simm16"))
    return packed & 63, packed >> 6 & 31, (packed >> 11 & 31) + 1


def _translate_setreg(inst: Inst, operands: Operands) -> Action:
    number, start, count = _hardware_field(inst)
    if number == _TRAP_STATUS:
        return do_nothing
    if number != _MODE:
        raise Unsupported(f"writes hardware register {number}, which is not emulated")
    read = operands.reader(inst.srcs[0])
    return lambda waves: _set_mode(waves, start, count, waves.agreed(read(waves) & 2**count - 1))


def _translate_getreg(inst: Inst, operands: Operands) -> Action:
    number, start, count = _hardware_field(inst)
    if number not in (_MODE, _SHADER_CYCLES, *_FIXED_REGISTERS):
        raise Unsupported(f"reads hardware register {number}, which is not emulated")
    write = operands.writer(inst.defs[0])

    def run(waves: Cohort) -> None:
        values = {_MODE: waves.mode, _SHADER_CYCLES: waves.machine.clock % 2**20}
        write(waves, (_FIXED_REGISTERS | values)[number] >> start & (1 << count) - 1)

    return run


def _translate_float_mode(inst: Inst, operands: Operands) -> Action:
    start, value = 4 if inst.op.base == "s_denorm_mode" else 0, immediate(inst.srcs[0])
    return lambda waves: _set_mode(waves, start, 4, value)


def _translate_skip(inst: Inst, operands: Operands) -> Action:
    read, read_bit = (operands.reader(source) for source in inst.srcs)
    start = SKIPPING.bit_length() - 1
    return lambda waves: _set_mode(
        waves, start, 1, waves.agreed(read(waves) >> (read_bit(waves) & 31) & 1)
    )


def _translate_indexing(inst: Inst, operands: Operands) -> Action:
    """M0 holds the index in its low byte, and the operands that take it in bits 12 to 15."""
    verb = inst.op.base.removeprefix("s_set_gpr_idx_")
    read_m0, write_m0 = operands.reader(Use(M0)), operands.writer(Def(M0))
    places = {"on": [(0, 0xFF), (12, 15)], "idx": [(0, 0xFF)], "mode": [(12, 15)], "off": []}[verb]
    readers = [operands.reader(source) for source in inst.srcs]

    def run(waves: Cohort) -> int | None:
        m0: Array = read_m0(waves)
        for read, (start, mask) in zip(readers, places, strict=True):
            m0 = m0 & (0xFFFFFFFF ^ mask << start) | (read(waves) & mask) << start
        write_m0(waves, m0)
        if verb in ("on", "off"):
            return _set_mode(waves, INDEXING.bit_length() - 1, 1, verb == "on")
        return None

    return run


def _translate_clock(inst: Inst, operands: Operands) -> Action:
    """Time is the number of steps taken, so runs repeat."""
    if inst.srcs and immediate(inst.srcs[0]) != _REAL_TIME_MESSAGE:
        raise Unsupported("sends a message that is not emulated")
    width = 32 * inst.defs[0].size
    write = operands.writer(inst.defs[0], width)
    return lambda waves: write(waves, waves.machine.clock % 2**width)


TRANSLATORS = {
    **dict.fromkeys(_WITHOUT_EFFECT.split(), lambda inst, operands: do_nothing),
    **dict.fromkeys((*_CONDITIONS, "s_branch"), _translate_branch),
    **dict.fromkeys(("s_getpc_b64", "s_setpc_b64", "s_swappc_b64", "s_call_b64"), _translate_jump),
    **dict.fromkeys(("s_trap", "s_sethalt", "s_sendmsghalt", "s_code_end"), _translate_trap),
    **dict.fromkeys(("s_setreg_b32", "s_setreg_imm32_b32"), _translate_setreg),
    **dict.fromkeys(("s_denorm_mode", "s_round_mode"), _translate_float_mode),
    **dict.fromkeys(("s_memtime", "s_memrealtime"), _translate_clock),
    **dict.fromkeys(("s_sendmsg_rtn_b32", "s_sendmsg_rtn_b64"), _translate_clock),
    **{f"s_set_gpr_idx_{verb}": _translate_indexing for verb in ("on", "off", "idx", "mode")},
    **dict.fromkeys(("s_barrier_signal_imm", "s_barrier_wait"), _translate_split_barrier),
    "s_getreg_b32": _translate_getreg,
    "s_setvskip": _translate_skip,
    "s_endpgm": lambda inst, operands: lambda waves: END,
    "s_barrier": lambda inst, operands: lambda waves: BARRIER,
}
