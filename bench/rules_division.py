"""Check the expansions of division and square roots, which are beyond a solver, on the emulator.

Each runs with exact approximate instructions, and again with them perturbed as far as the manuals
allow. For a fixed divisor a quotient made through floats never falls as the dividend grows, so the
multiples of each divisor and their neighbours decide every 16-bit and 20-bit case.
"""

import argparse
import itertools
import sys
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

import wavesmith

TARGETS = ("gfx942", "gfx1100")
PERTURBATIONS = (None, 1, 2, 3)
GROUP = 256
BATCH = 1 << 20
FLOATS = {"half": np.float16, "float": np.float32, "double": np.float64}
KERNEL = """target triple = "amdgcn-amd-amdhsa"
define amdgpu_kernel void @k(ptr addrspace(1) %xs, ptr addrspace(1) %ys, ptr addrspace(1) %out) {
  %group = call i32 @llvm.amdgcn.workgroup.id.x()
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %first = mul i32 %group, 256
  %i = add i32 %first, %lane
  %px = getelementptr TYPE, ptr addrspace(1) %xs, i32 %i
  %py = getelementptr TYPE, ptr addrspace(1) %ys, i32 %i
  %pr = getelementptr TYPE, ptr addrspace(1) %out, i32 %i
  %x = load TYPE, ptr addrspace(1) %px
  %y = load TYPE, ptr addrspace(1) %py
  BODY
  store TYPE %r, ptr addrspace(1) %pr
  ret void
}
!0 = !{float 2.5}
"""


@dataclass
class Case:
    kind: str  # what it is counted under
    type: str
    body: str
    x: np.ndarray
    y: np.ndarray
    expected: np.ndarray
    ulps: int = 0  # how far from the correctly rounded result it may be
    flushes: bool = False


def pairs(xs: np.ndarray, ys: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    return np.repeat(xs, len(ys)), np.tile(ys, len(xs))


def multiples(limit: int) -> tuple[np.ndarray, np.ndarray]:
    """Every divisor up to the limit, with each of its multiples and the number before that."""
    divisors = np.arange(1, limit + 1)
    counts = limit // divisors + 1
    d = np.repeat(divisors, counts)
    n = d * (np.arange(len(d)) - np.repeat(np.cumsum(counts) - counts, counts) + 1)
    return np.minimum(np.concatenate([n - d, n - 1]), limit), np.tile(d, 2)


def edges(width: int) -> list[int]:
    near = {
        base + step for at in range(width + 1) for base in (1 << at, 3 << at) for step in (-1, 0, 1)
    }
    return sorted({sign * value % (1 << width) for value in near for sign in (1, -1)})


def around_multiples(divisors: list[int], width: int, random) -> tuple[np.ndarray, np.ndarray]:
    """The edges, and each divisor's last multiples and some others, give or take 1."""
    x, y = pairs(np.uint64(edges(width)), np.uint64(divisors))
    d = np.repeat(np.uint64([divisor for divisor in divisors if divisor]), 16)
    n = random.integers(0, 1 << width, len(d), np.uint64)
    n[0::16], n[1::16] = (1 << width) - 1, (1 << width - 1) - 1
    n -= n % d
    return np.concatenate([x, n - 1, n, n + 1, ~n, ~n + 1]), np.concatenate([y, *[d] * 5])


def integer_cases(kind: str, width: int, x, y, operands: str = "%x, %y") -> Iterator[Case]:
    for opcode in ("udiv", "urem", "sdiv", "srem"):
        n, d = (
            values.astype(f"{'u' if opcode[0] == 'u' else 'i'}{width // 8}") for values in (x, y)
        )
        is_defined = (d != 0) & ((n != -1 << width - 1) | (d != -1))
        n, d = n[is_defined], d[is_defined]
        remainder = np.fmod(n, d)
        expected = remainder if opcode.endswith("rem") else (n - remainder) // d
        yield Case(kind, f"i{width}", f"%r = {opcode} i{width} {operands}", n, d, expected)


def all_integer_cases(quick: bool, random) -> Iterator[Case]:
    yield from integer_cases("8 bits, all pairs", 8, *pairs(np.arange(256), np.arange(256)))
    n, d = multiples(300 if quick else 0xFFFF)
    small = (n <= 0x8000) & (d <= 0x8000)
    signs = itertools.product((1, -1), repeat=2)
    x, y = np.concatenate([(n, d), *((a * n[small], b * d[small]) for a, b in signs)], axis=1)
    yield from integer_cases("16 bits, all multiples", 16, x, y)
    n, d = (values.astype(np.uint32) for values in multiples(1000 if quick else 0xFFFFF))
    body = "%n = and i32 %x, 1048575\n  %r = udiv i32 %n, %y"
    yield Case("20-bit dividends, all multiples", "i32", body, n, d, n // d)
    for width in (32, 64):
        scattered = random.integers(0, 1 << width, 8 if quick else 1000, np.uint64)
        scattered >>= random.integers(0, width, len(scattered), np.uint64)
        divisors = edges(width)[:: 23 if quick else 1] + scattered.tolist()
        yield from integer_cases(
            f"{width} bits, boundaries", width, *around_multiples(divisors, width, random)
        )
    for width in (8, 16, 32, 64):
        constants = (
            [7, (1 << width) - 6] if quick else [*range(1, 26), *edges(width)[1 :: width // 4]]
        )
        for constant in constants:
            x, y = around_multiples([constant], width, random)
            yield from integer_cases(
                "constant divisors, boundaries", width, x, y, f"%x, {constant}"
            )


def float_edges(type: str, random, count: int) -> np.ndarray:
    """The extreme significands at extreme exponents, and `count` other floats."""
    info = np.finfo(FLOATS[type])
    top, unit = (1 << info.nexp) - 1, 1 << info.nmant
    middle = top // 2
    exponents = {
        0,
        1,
        2,
        info.nmant,
        info.nmant + 1,
        middle - 1,
        middle,
        middle + 1,
        top - 2,
        top - 1,
        top,
    }
    fractions = (0, 1, 2, unit // 2 - 1, unit // 2, unit // 2 + 1, unit - 2, unit - 1)
    bits = [s << info.bits - 1 | e * unit | f for s in (0, 1) for e in exponents for f in fractions]
    others = random.integers(0, 1 << info.bits, count, np.uint64)
    return np.concatenate([np.uint64(bits), others]).astype(f"u{info.bits // 8}").view(FLOATS[type])


def flushed(values: np.ndarray) -> np.ndarray:
    return np.where(np.abs(values) < np.finfo(values.dtype).tiny, np.copysign(0, values), values)


def all_float_cases(quick: bool, random) -> Iterator[Case]:
    for type in FLOATS:
        x, y = pairs(*(float_edges(type, random, 0 if quick else 600) for _ in range(2)))
        divide = f"%r = fdiv {type} %x, %y"
        yield Case(f"{type} division, boundaries", type, divide, x, y, x / y)
        if type == "float":
            yield Case("float division to 2.5 ulp", type, f"{divide}, !fpmath !0", x, y, x / y, 2)
            quotient = flushed(flushed(x) / flushed(y))
            yield Case("float division, flushing", type, divide, x, y, quotient, flushes=True)
        x = float_edges(type, random, 1000 if quick else BATCH)
        root = f"%r = call {type} @llvm.sqrt.f{x.itemsize * 8}({type} %x)"
        yield Case(f"{type} square root", type, root, x, x, np.sqrt(x))
    significands = np.arange(0x3C00, 0x4000, 31 if quick else 1, np.uint16).view(np.float16)
    x, y = pairs(significands, significands)
    yield Case("half division, all significands", "half", "%r = fdiv half %x, %y", x, y, x / y)


def wrong_lanes(case: Case, results: np.ndarray) -> np.ndarray:
    unsigned = f"u{results.itemsize}"
    got, expected = results.view(unsigned), case.expected.view(unsigned)
    is_right = np.maximum(got, expected) - np.minimum(got, expected) <= case.ulps
    if case.type in FLOATS:
        is_right = np.where(np.isnan(case.expected), np.isnan(results), is_right)
    return np.flatnonzero(~is_right)


def is_known_limit(case: Case, at: int, result, perturb: int | None) -> bool:
    """The two places where a division can be one step out; docs/rules.md explains them."""
    if "fdiv" not in case.body or case.type == "half":
        return False
    info = np.finfo(result.dtype)
    is_largest_denormal = np.nextafter(abs(case.x[at] / case.y[at]), info.max) == info.tiny
    if case.flushes and is_largest_denormal and abs(result) == info.tiny:
        return True
    is_all_ones = abs(np.frexp(case.y[at])[0]) == 1 - info.epsneg
    is_next = np.nextafter(result, case.expected[at]) == case.expected[at]
    return perturb is not None and is_all_ones and is_next


def failures(case: Case, target: str, perturbations=PERTURBATIONS) -> Iterator[str]:
    text = KERNEL.replace("TYPE", case.type).replace("BODY", case.body)
    if case.flushes:
        text = text.replace(") {", ') "denormal-fp-math-f32"="preserve-sign,preserve-sign" {', 1)
    code = wavesmith.compile(text, target)
    for perturb in perturbations if "v_r" in code.assembly or "v_sqrt" in code.assembly else [None]:
        results = np.zeros_like(case.x)
        for start in range(0, len(results), BATCH):
            args = [values[start : start + BATCH] for values in (case.x, case.y, results)]
            wavesmith.run(code, "k", len(args[0]), GROUP, args, perturb=perturb, strict=False)
        with np.errstate(all="ignore"):
            lanes = wrong_lanes(case, results)
            wrong = [at for at in lanes if not is_known_limit(case, at, results[at], perturb)]
        for at in wrong[:1]:
            inputs = f"x = {case.x[at]!r}, y = {case.y[at]!r}, perturb = {perturb}"
            outcome = f"gives {results[at]!r}, not {case.expected[at]!r}"
            yield f"{target}: {case.body} {outcome}, for {inputs}"


def all_cases(quick: bool) -> Iterator[Case]:
    random = np.random.default_rng(0)
    with np.errstate(all="ignore"):
        float_cases = list(all_float_cases(quick, random))
    return itertools.chain(float_cases, all_integer_cases(quick, random))


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m bench.rules_division", description=__doc__)
    parser.add_argument("--quick", action="store_true", help="a small part of each range")
    parser.add_argument("--target", nargs="+", default=TARGETS)
    options = parser.parse_args()
    failed = False
    for kind, cases in itertools.groupby(all_cases(options.quick), lambda case: case.kind):
        count, wrong = 0, []
        for case in cases:
            count += len(case.x)
            wrong += [line for target in options.target for line in failures(case, target)]
        print(
            f"{kind}: {count:,} inputs, {'WRONG' if wrong else 'right'}",
            *wrong[:4],
            sep="\n  ",
            flush=True,
        )
        failed |= bool(wrong)
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
