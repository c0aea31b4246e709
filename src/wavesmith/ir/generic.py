"""The opcodes that belong to no target.

Values have a width and no other type: 1 for a condition, else 16, 32 or 64. Integer arithmetic
is 32 or 64 bits wide; narrower integers ride in the low bits, with anything above them. A
signature gives the widths of the sources and the result, where T is any one width.
"""

from __future__ import annotations

from typing import Final

from wavesmith.ir.op import BRANCH, COMMUTES, EFFECTS, LOADS, STORES, Op

# `Inst.flags`
NUW: Final = 1 << 0
NSW: Final = 1 << 1
DISJOINT: Final = 1 << 2
NNEG: Final = 1 << 3
NNAN: Final = 1 << 4
NINF: Final = 1 << 5
NSZ: Final = 1 << 6
ARCP: Final = 1 << 7
CONTRACT: Final = 1 << 8
AFN: Final = 1 << 9
REASSOC: Final = 1 << 10
INBOUNDS: Final = 1 << 11
GLUED: Final = 1 << 12  # reads SCC or M0 from the instruction before, so nothing may come between
PER_LANE: Final = 1 << 13  # the result differs between lanes whatever the sources are
CROSS_LANE: Final = 1 << 14  # depends on which lanes are active, so it stays in its block
AUTHORED: Final = 1 << 15  # written by hand, in inline assembly
SCALAR_LOAD: Final = 1 << 16  # a load that the scalar cache may serve, if its address is scalar
SQUEEZED: Final = 1 << 17  # a copy made after live ranges were measured, so without a position
REPLAYED: Final = 1 << 18  # may run twice under XNACK, so its result must spare its sources
PINNED: Final = 1 << 19  # follows a scheduling hint, so nothing may pass it
ASYNC: Final = 1 << 24  # a load to LDS that only `wait.asyncmark` waits for
ROLLED: Final = 1 << 25  # the branch that ends a loop which is not to be unrolled
# Shifted by a bank: `Ranges` found no operand in that one, so walks may skip the instruction.
# Whoever gives it such an operand must have the ranges of one of its old banks measured next.
APART: Final = 1 << 26
FAST_MATH: Final = NNAN | NINF | NSZ | ARCP | CONTRACT | AFN | REASSOC

# LLVM's address spaces.
FLAT_SPACE: Final = 0
GLOBAL_SPACE: Final = 1
LDS_SPACE: Final = 3
CONSTANT_SPACE: Final = 4
PRIVATE_SPACE: Final = 5
BUFFER_SPACE: Final = 8

OPS: Final[list[Op]] = []
SIGNATURES: Final[list[str]] = []
_RESULT_WIDTHS: Final[list[int]] = []  # a width, or minus the index of the source that gives it


def _op(name: str, signature: str = "", flags: int = 0) -> Op:
    op = Op(name, flags)
    op.index = len(OPS)
    OPS.append(op)
    SIGNATURES.append(signature)
    widths = signature.split()
    if not widths:
        _RESULT_WIDTHS.append(0)
    else:
        _RESULT_WIDTHS.append(-widths.index("T") if widths[-1] == "T" else int(widths[-1]))
    return op


def result_width(op: Op) -> int:
    """The result's width, or if that is T, minus the index of the first source that is too."""
    return _RESULT_WIDTHS[op.index]


ADD: Final = _op("add", "T T -> T", COMMUTES)
SUB: Final = _op("sub", "T T -> T")
MUL: Final = _op("mul", "T T -> T", COMMUTES)
UMULH: Final = _op("umulh", "32 32 -> 32", COMMUTES)
SMULH: Final = _op("smulh", "32 32 -> 32", COMMUTES)
UMULW: Final = _op("umulw", "32 32 -> 64", COMMUTES)
SMULW: Final = _op("smulw", "32 32 -> 64", COMMUTES)
AND: Final = _op("and", "T T -> T", COMMUTES)
OR: Final = _op("or", "T T -> T", COMMUTES)
XOR: Final = _op("xor", "T T -> T", COMMUTES)
# Shifts take their amount modulo the width, as the hardware does.
SHL: Final = _op("shl", "T 32 -> T")
LSHR: Final = _op("lshr", "T 32 -> T")
ASHR: Final = _op("ashr", "T 32 -> T")
FSHR: Final = _op("fshr", "32 32 32 -> 32")  # high, low, amount
SMIN: Final = _op("smin", "32 32 -> 32", COMMUTES)
SMAX: Final = _op("smax", "32 32 -> 32", COMMUTES)
UMIN: Final = _op("umin", "32 32 -> 32", COMMUTES)
UMAX: Final = _op("umax", "32 32 -> 32", COMMUTES)
POPCOUNT: Final = _op("popcount", "32 -> 32")
CLZ: Final = _op("clz", "32 -> 32")  # -1 for 0
CTZ: Final = _op("ctz", "32 -> 32")  # -1 for 0
REVERSE: Final = _op("reverse", "32 -> 32")
# Two 16-bit integers at once, on the vector unit only. Shifts take their amounts modulo 16.
PK_ADD: Final = _op("pk_add", "32 32 -> 32", COMMUTES)
PK_SUB: Final = _op("pk_sub", "32 32 -> 32")
PK_MUL: Final = _op("pk_mul", "32 32 -> 32", COMMUTES)
PK_SHL: Final = _op("pk_shl", "32 32 -> 32")
PK_LSHR: Final = _op("pk_lshr", "32 32 -> 32")
PK_ASHR: Final = _op("pk_ashr", "32 32 -> 32")
PK_SMIN: Final = _op("pk_smin", "32 32 -> 32", COMMUTES)
PK_SMAX: Final = _op("pk_smax", "32 32 -> 32", COMMUTES)
PK_UMIN: Final = _op("pk_umin", "32 32 -> 32", COMMUTES)
PK_UMAX: Final = _op("pk_umax", "32 32 -> 32", COMMUTES)
PK_SADD_SAT: Final = _op("pk_sadd_sat", "32 32 -> 32", COMMUTES)
PK_SSUB_SAT: Final = _op("pk_ssub_sat", "32 32 -> 32")
PK_UADD_SAT: Final = _op("pk_uadd_sat", "32 32 -> 32", COMMUTES)
PK_USUB_SAT: Final = _op("pk_usub_sat", "32 32 -> 32")

EQ: Final = _op("eq", "T T -> 1", COMMUTES)
NE: Final = _op("ne", "T T -> 1", COMMUTES)
ULT: Final = _op("ult", "T T -> 1")
ULE: Final = _op("ule", "T T -> 1")
SLT: Final = _op("slt", "T T -> 1")
SLE: Final = _op("sle", "T T -> 1")
SELECT: Final = _op("select", "1 T T -> T")

PACK: Final = _op("pack", "32 32 -> 64")  # low, high
LO: Final = _op("lo", "64 -> 32")
HI: Final = _op("hi", "64 -> 32")
PACK16: Final = _op("pack16", "16 16 -> 32")
LO16: Final = _op("lo16", "32 -> 16")
HI16: Final = _op("hi16", "32 -> 16")
WIDEN: Final = _op("widen", "16 -> 32")  # with anything in the high half

# From here to PK_FMA, most targets have them on the vector unit only.
FADD: Final = _op("fadd", "T T -> T", COMMUTES)
FMUL: Final = _op("fmul", "T T -> T", COMMUTES)
FMA: Final = _op("fma", "T T T -> T", COMMUTES)
FMIN: Final = _op("fmin", "T T -> T", COMMUTES)
FMAX: Final = _op("fmax", "T T -> T", COMMUTES)
FCMP: Final = _op("fcmp", "T T 32 -> 1")  # the last is a constant: the outcomes that give true
FPEXT: Final = _op("fpext", "16 -> 32")
FPTRUNC: Final = _op("fptrunc", "32 -> 16")
BFTRUNC: Final = _op("bftrunc", "32 -> 16")  # to bfloat; only where an instruction does that
UITOFP: Final = _op("uitofp", "32 -> 32")
# Two halves, or two floats, at once.
PK_FADD: Final = _op("pk_fadd", "T T -> T", COMMUTES)
PK_FMUL: Final = _op("pk_fmul", "T T -> T", COMMUTES)
PK_FMA: Final = _op("pk_fma", "T T T -> T", COMMUTES)
FNEG: Final = _op("fneg", "T -> T")
FABS: Final = _op("fabs", "T -> T")

# The outcomes of FCMP, numbered so that their sum is the hardware's compare opcode.
LESS: Final = 1
EQUAL: Final = 2
GREATER: Final = 4
UNORDERED: Final = 8

TUPLE: Final = _op("tuple")  # dwords to one wide value
SPLIT: Final = _op("split")  # one wide value to dwords
COPY: Final = _op("copy")
PHI: Final = _op("phi")
INPUT: Final = _op("input")  # a register that the launch fills; its one key in `mods` says which
FRAME: Final = _op("frame")  # the address of the private object in `access`
FORGET: Final = _op("forget", flags=EFFECTS)  # the private object at this address holds nothing
ADDRESS: Final = _op("address")  # the 64-bit address of a Symbol
BALLOT: Final = _op("ballot")
# An array in registers; see `combine.indexing`. All but the index are lists of dwords.
GET: Final = _op("get")  # element = index, array
SET: Final = _op("set")  # array = index, array, element

# Sources: the address, then the data in dwords. In BUFFER_SPACE the address is three sources:
# vector offset, scalar offset and resource. `access` has the rest.
LOAD: Final = _op("load", flags=LOADS)
STORE: Final = _op("store", flags=STORES)
ATOMIC: Final = _op("atomic", flags=LOADS | STORES)
FENCE: Final = _op("fence", flags=EFFECTS | LOADS | STORES)
LOAD_TO_LDS: Final = _op("load_to_lds", flags=EFFECTS | LOADS | STORES)  # address, LDS base
# The author's hints, with their operands in `mods`; see `schedule.hints`.
LOAD_TRANSPOSED: Final = _op("load_transposed", flags=LOADS)  # `access.operation` is its opcode
SCHEDULE_BARRIER: Final = _op("schedule_barrier", flags=EFFECTS)
SCHEDULE_GROUP: Final = _op("schedule_group", flags=EFFECTS)
WAVE_BARRIER: Final = _op("wave_barrier", flags=EFFECTS | LOADS | STORES)

# Terminators. The first successor is taken when the condition holds.
JUMP: Final = _op("jump", flags=BRANCH)
IF: Final = _op("if", flags=BRANCH)  # after selection: on a lane mask that may be divergent
IF_SCC: Final = _op("if_scc", flags=BRANCH)
IF_EXEC: Final = _op("if_exec", flags=BRANCH)  # any lane is active
IF_VCC: Final = _op("if_vcc", flags=BRANCH)  # any bit of VCC is set
RETURN: Final = _op("return", flags=BRANCH)

# Register allocation.
SPILL: Final = _op("spill")
RELOAD: Final = _op("reload")
MOVES: Final = _op("moves")  # a parallel copy: each source to its destination, all at once
IMPLICIT: Final = _op("implicit")  # defines a value without writing a register


def is_packed_integer(op: Op) -> bool:
    return PK_ADD.index <= op.index <= PK_USUB_SAT.index


def is_float_arithmetic(op: Op) -> bool:
    return FADD.index <= op.index <= PK_FMA.index
