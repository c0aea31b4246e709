"""Time `check` on one core, from a code object's bytes to its findings, notes included.

    python -m bench.check_speed [--sample N]

First on the baseline's code objects, then on made-up kernels of growing size and several shapes.
Each figure is the best CPU time of three fresh processes, less imports and a first tiny kernel.
"""

import argparse
import itertools
import multiprocessing
import time

from bench import corpus
from wavesmith.assembler import assemble
from wavesmith.checker import flow
from wavesmith.checker.inputs import check
from wavesmith.checker.unit import instructions
from wavesmith.codeobject.reader import CodeObject

TARGET = "gfx942"
SIZES = (5_000, 50_000, 400_000)
RUNS = 3
_PIECES_IN_REACH = 2000  # of a branch
_HEAD = f'.amdgcn_target "amdgcn-amd-amdhsa--{TARGET}"\n.text\n.type k,@function\nk:\n'
_WORK = """
  global_load_dword v{a}, v0, s[4:5] offset:{offset}
  ds_read_b32 v{b}, v1 offset:{offset}
  v_mfma_f32_16x16x16_f16 a[0:3], v[2:3], v[2:3], a[0:3]
  s_add_u32 s8, s8, {n}
  {wait}
  v_fma_f32 v4, v{a}, v{b}, v4
  global_store_dword v0, v4, s[6:7] offset:{offset}
"""
# What surrounds each piece of work, and its wait.
SHAPES = {
    "one block": ("{work}", "s_waitcnt vmcnt(0) lgkmcnt(0)"),
    "branches": ("s_cbranch_scc1 .L{n}\n{work}.L{n}:\n", "s_waitcnt vmcnt(0) lgkmcnt(0)"),
    "loops": (".L{n}:\n{work}s_cbranch_scc1 .L{n}\n", "s_waitcnt vmcnt(0) lgkmcnt(0)"),
    "loops with many latches": ("{work}s_cbranch_scc1 {head}\n", "s_waitcnt vmcnt(0) lgkmcnt(0)"),
    "every wait missing": ("s_cbranch_scc1 .L{n}\n{work}.L{n}:\n", "s_mov_b32 s9, 0"),
}


def made_up(shape: str, size: int) -> bytes:
    frame, wait = SHAPES[shape]
    pieces = []
    for n in range(size // 8):
        work = _WORK.format(a=8 + n % 97, b=120 + n % 89, offset=4 * (n % 1000), n=n, wait=wait)
        head = f".Lhead{n // _PIECES_IN_REACH}"
        pieces.append(f"{head}:\n" if n % _PIECES_IN_REACH == 0 else "")
        pieces.append(frame.format(work=work, n=n, head=head))
    return bytes(assemble(f"{_HEAD}{''.join(pieces)}s_endpgm\n").partial)


def _time(objects: list[bytes], warm_up: bytes) -> tuple[int, float]:
    check(warm_up)
    start = time.process_time()
    for data in objects:
        check(data)
    seconds = time.process_time() - start
    routines = itertools.chain(*[CodeObject(data).routines.values() for data in objects])
    return sum(len(instructions(routine)) for routine in routines), seconds


def report(name: str, objects: list[bytes]) -> None:
    """In a fresh process, because the decoder remembers the instructions that it has seen."""
    with multiprocessing.get_context("spawn").Pool(1, maxtasksperchild=1) as pool:
        warm_up = made_up("one block", 8)
        count, seconds = min(pool.apply(_time, (objects, warm_up)) for _ in range(RUNS))
    print(f"{name:28}{count:12,} instructions{count / seconds:12,.0f} a second", flush=True)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    corpus.add_options(parser, [*corpus.APPLICATIONS, "triton"])
    parser.add_argument("--sizes", type=int, nargs="*", default=SIZES, metavar="N")
    options = parser.parse_args()
    print("pure Python" if flow.__file__.endswith(".py") else "compiled with mypyc")
    for target, entries in itertools.groupby(corpus.select(options), lambda entry: entry.target):
        report(f"corpus, {target}", [entry.baseline_object().read_bytes() for entry in entries])
    for shape, size in itertools.product(SHAPES, options.sizes):
        report(shape, [made_up(shape, size)])
    return 0


if __name__ == "__main__":
    raise SystemExit(main())
