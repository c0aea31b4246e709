"""Does the cost of compiling grow in step with the input?

    python -m bench.scale [--sizes N...] [--shapes S...] [--target T]

Compiles made-up IR of growing size, each in a fresh process, and prints CPU time and memory for
each IR instruction, less what a tiny kernel takes. Exits with 1 if either grows over 1.5 times.
"""

import argparse
import multiprocessing
import resource
import time

import wavesmith
from bench.measure.timing import build_kind

SIZES = (5_000, 50_000, 400_000)
MOST_GROWTH = 1.5
_PIECE_INSTRUCTIONS = 16
_PIECES_IN_A_SMALL_KERNEL = 16
_SMALL_RUNS = 3  # the best counts; the long ones average their own noise

_HEAD = """
define amdgpu_kernel void @k{name}(ptr addrspace(1) %in, ptr addrspace(1) %out, i32 %n) {{
b0:
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  %x0 = add i32 %t, %n
  %f0 = uitofp i32 %t to float
"""
# Each piece takes %x{n} and %f{n} to %y{n} and %g{n}.
_WORK = """  %i{n} = and i32 %x{n}, 65535
  %p{n} = getelementptr inbounds i32, ptr addrspace(1) %in, i32 %i{n}
  %v{n} = load i32, ptr addrspace(1) %p{n}
  %r{n} = call i32 @llvm.fshl.i32(i32 %x{n}, i32 %x{n}, i32 7)
  %s{n} = add i32 %r{n}, {n}
  %y{n} = xor i32 %s{n}, %v{n}
  %h{n} = bitcast i32 %v{n} to float
  %g{n} = call float @llvm.fma.f32(float %f{n}, float %h{n}, float 1.0)
  %j{n} = add i32 %t, {n}
  %q{n} = getelementptr inbounds float, ptr addrspace(1) %out, i32 %j{n}
  store float %g{n}, ptr addrspace(1) %q{n}
"""
_STRAIGHT = """{work}  %c{n} = icmp ult i32 %y{n}, %n
  %m{n} = mul i32 %y{n}, %t
  %x{next} = select i1 %c{n}, i32 %m{n}, i32 %v{n}
  %e{n} = fmul float %g{n}, %h{n}
  %f{next} = fadd float %e{n}, %f{n}
"""
_BRANCH = """  %c{n} = icmp ult i32 %x{n}, %n
  br i1 %c{n}, label %w{n}, label %b{next}
w{n}:
{work}  br label %b{next}
b{next}:
  %x{next} = phi i32 [ %y{n}, %w{n} ], [ %x{n}, %b{n} ]
  %f{next} = phi float [ %g{n}, %w{n} ], [ %f{n}, %b{n} ]
"""
_LOOP = """  br label %w{n}
w{n}:
  %f{next} = phi float [ %g{n}, %w{n} ], [ %f{n}, %b{n} ]
{work}  %x{next} = add i32 %y{n}, 1
  %c{n} = icmp ult i32 %y{n}, %n
  br i1 %c{n}, label %w{n}, label %b{next}
b{next}:
"""
SHAPES = ("block", "branches", "loops", "kernels")


def _kernel(name: int, frame: str, pieces: int) -> str:
    body = [frame.format(work=_WORK.format(n=n), n=n, next=n + 1) for n in range(pieces)]
    return f"{_HEAD.format(name=name)}{''.join(body)}  ret void\n}}\n"


def made_up(shape: str, size: int) -> str:
    """About `size` instructions: in one block, in many, or in many kernels."""
    pieces = max(size // _PIECE_INSTRUCTIONS, 1)
    if shape != "kernels":
        return _kernel(0, {"block": _STRAIGHT, "branches": _BRANCH, "loops": _LOOP}[shape], pieces)
    count = max(pieces // _PIECES_IN_A_SMALL_KERNEL, 1)
    return "".join(_kernel(name, _BRANCH, _PIECES_IN_A_SMALL_KERNEL) for name in range(count))


def _peak_bytes() -> int:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss << 10


def _cost(shape: str, size: int, target: str) -> tuple[float, float]:
    """Microseconds and bytes for each instruction."""
    wavesmith.compile(made_up(shape, 1), target)
    text = made_up(shape, size)
    with open("/proc/self/statm") as status:
        bytes_before = int(status.read().split()[1]) * resource.getpagesize()
    start = time.process_time()
    wavesmith.compile(text, target)
    return 1e6 * (time.process_time() - start) / size, (_peak_bytes() - bytes_before) / size


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--sizes", type=int, nargs="+", default=SIZES, metavar="N")
    parser.add_argument("--shapes", nargs="+", default=SHAPES, choices=SHAPES)
    parser.add_argument("--target", default="gfx942")
    options = parser.parse_args()
    print(f"{build_kind()}; for each IR instruction, and as a multiple of the first size's")
    worst = 1.0
    with multiprocessing.get_context("spawn").Pool(1, maxtasksperchild=1) as pool:
        for shape in options.shapes:
            first = None
            for size in options.sizes:
                runs = range(_SMALL_RUNS if size <= SIZES[0] else 1)
                micros, memory = min(pool.apply(_cost, (shape, size, options.target)) for _ in runs)
                first = first or (micros, memory)
                growth = (micros / first[0], memory / first[1])
                worst = max(worst, *growth)
                figures = f"{micros:8.1f} µs {growth[0]:5.2f}{memory:10,.0f} bytes {growth[1]:5.2f}"
                print(f"{shape:10}{size:10,}{figures}", flush=True)
    return int(worst > MOST_GROWTH)


if __name__ == "__main__":
    raise SystemExit(main())
