"""Random programs with divergent EXEC, and compiled code, each in virtual and physical form."""

import random
import re

import numpy as np

import wavesmith
from tests.virtual.kernels import build, errors, kernel, run
from wavesmith.isa.target import find_target

VECTORS = 24
SCALARS = 20
_DEPTH = 3
_REGISTER = re.compile(r"\b([vsa])(?:(\d+)\b|(\[\d+:\d+\]))")
_ADDED = ("s_nop", "s_delay_alu", "v_nop")


class Program:
    """Every register is written first, so any sequence has one right result.

    The text names %v and %s. SCC, VCC, M0 and two pinned registers are live for long stretches.
    """

    def __init__(self, seed, target, wave):
        self.rng = random.Random(seed)
        self.target = find_target(target, wave)
        self.mask = self.target.mask_size
        self.widens = seed % 2  # turns on the lanes that the launch left off
        self.labels = 0
        self.lines = []
        self._start()
        self._block(0, 30)
        self._end()

    def v(self, size=1):
        return self._range("%v", self.rng.randrange(0, VECTORS - size + 1, min(size, 2)), size)

    def s(self, size=1):
        return self._range("%s", self.rng.randrange(0, SCALARS - size + 1, size), size)

    def _range(self, name, first, size):
        return f"{name}[{first}:{first + size - 1}]"

    def _saved(self, number):
        return self._range("%s", SCALARS + 2 * number, self.mask)

    def emit(self, *lines):
        self.lines += lines

    def _start(self):
        self.emit("s_load_dwordx4 %s[40:43], s[0:1], 0", "s_mov_bW %s[44:43+MASK], EXEC")
        if self.widens:
            self.emit("s_mov_bW EXEC, -1")
        self.emit("v_mbcnt_lo_u32_b32 %v[24], -1, 0", "v_mbcnt_hi_u32_b32 %v[24], -1, %v[24]")
        self.emit("v_lshlrev_b32 %v[24], 4, %v[24]")
        for first in range(0, VECTORS, 4):
            self.emit(
                f"global_load_dwordx4 %v[{first}:{first + 3}], %v[24], %s[40:41] offset:{first}*4"
            )
        for first in range(0, SCALARS, 4):
            self.emit(f"s_load_dwordx4 %s[{first}:{first + 3}], %s[40:41], {first * 8}")
        self.emit("v_mov_b32 v3, %v[1]", "s_mov_b32 s5, %s[1]", "s_mov_b32 m0, %s[2]")
        self.emit("v_cmp_lt_u32 VCC, %v[0], %v[1]", "s_cmp_lt_u32 %s[0], %s[1]")

    def _end(self):
        self.emit("s_mov_bW EXEC, %s[44:43+MASK]", "v_mul_u32_u24 %v[24], 32, %v[24]")
        values = [self.v() for _ in range(14)] + [self.s() for _ in range(12)] + ["v3", "s5", "m0"]
        for index, value in enumerate(values):
            self.emit(f"v_mov_b32 %v[25], {value}")
            self.emit(f"global_store_dword %v[24], %v[25], %s[42:43] offset:{4 * index}")
        self.emit("s_endpgm")

    def _block(self, depth, length):
        for _ in range(length):
            if depth < _DEPTH and self.rng.random() < 0.2:
                self.rng.choice([self._if, self._loop, self._uniform_if])(depth)
            else:
                self.emit(*self.rng.choice(self._instructions()).split("|"))

    def _instructions(self):
        v, s, rng = self.v, self.s, self.rng
        temporary = v()
        choices = [
            f"add {v()}, {v()}, {v()}",
            f"v_xor_b32 {v()}, {s()}, {v()}",
            f"v_mov_b32 {v()}, {rng.randrange(200)}",
            f"v_mov_b32 {v()}, {v()}",
            f"v_not_b32 %v[26], {v()}|v_xor_b32 {v()}, %v[26], {v()}",
            f"v_not_b32 {temporary}, {v()}|v_xor_b32 v3, {temporary}, v3",
            f"v_alignbit_b32 {v()}, {v()}, v3, 7",
            f"v_lshlrev_b64 {v(2)}, 3, {v(2)}",
            f"v_swap_b32 %v[{rng.randrange(12)}], %v[{rng.randrange(12, VECTORS)}]",
            f"global_load_dwordx4 {v(4)}, %v[24], %s[40:41] offset:{4 * rng.randrange(64)}",
            f"v_cmp_lt_u32 VCC, {v()}, {v()}",
            f"v_cndmask_b32 {v()}, {v()}, {v()}, VCC",
            f"v_mad_u16 {v()}, {v()}, {v()}, {v()}",
            f"s_cmp_lt_u32 {s()}, {s()}",
            f"s_cselect_b32 {s()}, {s()}, {s()}",
            f"s_cselect_b64 {s(2)}, {s(2)}, {s(2)}",
            f"s_addc_u32 {s()}, {s()}, s5",
            f"s_mul_i32 {s()}, {s()}, m0",
            f"s_mov_b32 {rng.choice(['m0', 's5'])}, {s()}",
            f"s_mov_b32 {s()}, {rng.randrange(200)}",
            f"s_load_dwordx4 {s(4)}, %s[40:41], {4 * rng.randrange(64)}",
            f"v_readlane_b32 {s()}, {v()}, {rng.randrange(32 if self.widens else 20)}",
        ]
        if self.widens:
            choices += [
                f"v_writelane_b32 {v()}, {s()}, {rng.randrange(32)}",
                f"v_mov_b32_dpp {v()}, {v()} row_shr:3 row_mask:0xf bank_mask:0xf",
                f"s_not_bW EXEC, EXEC|v_mov_b32 {v()}, {s()}|s_not_bW EXEC, EXEC",
            ]
        return choices

    def _label(self):
        self.labels += 1
        return f".L{self.labels}"

    def _inner(self, depth):
        self._block(depth + 1, self.rng.randint(1, 6))

    def _if(self, depth):
        saved, other = self._saved(2 * depth), self._saved(2 * depth + 1)
        skip = self._label()
        self.emit(f"v_cmp_gt_u32_e64 {other}, {self.v()}, {self.v()}")
        self.emit(f"s_and_saveexec_bW {saved}, {other}")
        if self.rng.random() < 0.5:
            self.emit(f"s_cbranch_execz {skip}")
        self._inner(depth)
        self.emit(f"{skip}:")
        if self.rng.random() < 0.5:
            self.emit(f"s_andn2_bW EXEC, {saved}, {other}")
            self._inner(depth)
        self.emit(f"s_or_bW EXEC, EXEC, {saved}")

    def _uniform_if(self, depth):
        skip, end = self._label(), self._label()
        self.emit(f"s_cbranch_{self.rng.choice(['scc0', 'scc1', 'vccz', 'vccnz'])} {skip}")
        self._inner(depth)
        self.emit(f"s_branch {end}", f"{skip}:")
        self._block(depth + 1, self.rng.randint(0, 3))
        self.emit(f"{end}:")

    def _loop(self, depth):
        """Lanes leave it one by one, and the wave after three trips."""
        saved, trips = self._saved(2 * depth), f"%s[{SCALARS + 4 * depth + 2}]"
        top, end = self._label(), self._label()
        self.emit(f"s_mov_bW {saved}, EXEC", f"s_mov_b32 {trips}, 3", f"{top}:")
        self.emit(f"s_sub_u32 {trips}, {trips}, 1", f"s_cbranch_scc1 {end}")
        self._inner(depth)
        if self.rng.random() < 0.4:
            self.emit(f"s_cbranch_vccz {top}")
        self.emit(f"v_cmp_ge_u32 VCC, {self.v()}, {self.v()}", "s_and_bW EXEC, EXEC, VCC")
        self.emit(f"s_cbranch_execnz {top}", f"{end}:", f"s_mov_bW EXEC, {saved}")

    def virtual(self, settings):
        return "\n".join([f".allocate {settings}", ".vreg %v[27]", ".sreg %s[46]", self._text()])

    def physical(self):
        text = re.sub(r"%([vs])\[([^\]:]+)(:[^\]]+)?\]", _fixed, self._text())
        return re.sub(r"(.*_load_.*)", r"\1\ns_waitcnt 0", text).replace("\n", "\ns_nop 4\n")

    def _text(self):
        return "\n".join(self.lines).replace("MASK", str(self.mask))


def _fixed(match):
    file, first, last = match.groups()
    return f"{file}[8+{first}:8+{last[1:] if last else first}]"


def compare(seed, target, wave, settings):
    """Runs a random program both ways, in a wave that is not full. Gives the allocated kernel."""
    program = Program(seed, target, wave)
    data = np.random.default_rng(seed).integers(0, 1 << 32, 1024)
    plain = wavesmith.compile(kernel(program.physical(), target, wave, counts=True))
    code = build(program.virtual(settings), target, wave)
    lanes = wave - 9
    assert (run(code, data, lanes, 128 * 64) == run(plain, data, lanes, 128 * 64)).all()
    assert errors(code) == []
    return code.kernels["k"]


def virtualize(assembly, settings):
    """Compiled assembly with every numbered register virtual, and without its nops."""
    name = re.search(r"\.amdhsa_kernel (\S+)", assembly).group(1)
    head, body = assembly.split(f"\n{name}:\n")
    body, tail = body.split("\t.size", 1)
    lines = [f".allocate {settings}", ".vreg %v[256]", ".sreg %s[106]", ".undef %v, %s"]
    if re.search(r"\ba[\d\[]", body):
        lines += [".areg %a[256]", ".undef %a"]
    lines += ["v_mov_b32 %v[0], v0"] + [f"s_mov_b32 %s[{n}], s{n}" for n in range(18)]
    for line in body.splitlines():
        if not line.strip().startswith(_ADDED):
            lines += [_REGISTER.sub(_virtual, single) for single in _singles(line)]
    return f"{head}\n{name}:\n" + "\n".join(lines) + "\n\t.size" + tail


def _virtual(match):
    file, number, bounds = match.groups()
    return f"%{file}{bounds or f'[{number}]'}"


def _singles(line):
    """The halves of a VOPD pair, the one that the other would disturb first."""
    halves = line.replace("v_dual_", "v_").split("::")
    written = re.search(r"\bv\d+\b", halves[0]) if len(halves) == 2 else None
    return halves[::-1] if written and re.search(rf"\b{written.group()}\b", halves[1]) else halves
