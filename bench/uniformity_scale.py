"""Time the uniformity analysis, and the whole compile, on large control-flow graphs."""

import argparse
import gc
import math
import time

import wavesmith
from wavesmith.uniformity.report import analyze

HEAD = """define amdgpu_kernel void @k(ptr addrspace(1) %out, i32 %n) {
entry:
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  %p = getelementptr i32, ptr addrspace(1) %out, i32 %t
  br label %a0
"""


def _block(label: str, *targets: str, on: str = "%t", first: str = "") -> str:
    """It stores, so it cannot become a select. With two targets it branches on `on`."""
    number = int("0" + "".join(filter(str.isdigit, label)))
    lines = [f"{label}:", first, f"store volatile i32 {number}, ptr addrspace(1) %p"]
    if len(targets) == 2:
        lines.append(f"%if.{label} = icmp eq i32 {on}, {number}")
        lines.append(f"br i1 %if.{label}, label %{targets[0]}, label %{targets[1]}")
    else:
        lines.append(f"br label %{targets[0]}" if targets else "ret void")
    return "\n  ".join(filter(None, lines)) + "\n"


def _merge(count: int, prefix: str) -> str:
    pairs = ", ".join(f"[ {i}, %{prefix}{i} ]" for i in range(count + 1))
    return f"%r = phi i32 {pairs}\n  store i32 %r, ptr addrspace(1) %p"


def diamonds(blocks: int) -> list[str]:
    count = blocks // 3
    steps = [
        _block(f"a{i}", f"b{i}", f"c{i}")
        + _block(f"b{i}", f"a{i + 1}")
        + _block(f"c{i}", f"a{i + 1}")
        for i in range(count)
    ]
    return [*steps, _block(f"a{count}")]


def ladder(blocks: int) -> list[str]:
    steps = [_block(f"a{i}", "done", f"a{i + 1}") for i in range(blocks)]
    return [*steps, _block(f"a{blocks}", "done"), _block("done", first=_merge(blocks, "a"))]


def returns(blocks: int) -> list[str]:
    count = blocks // 2
    steps = [_block(f"a{i}", f"b{i}", f"a{i + 1}") + _block(f"b{i}") for i in range(count)]
    return [*steps, _block(f"a{count}")]


def breaks(blocks: int) -> list[str]:
    steps = [_block(f"a{i}", "done", f"a{i + 1}") for i in range(blocks)]
    return [*steps, _block(f"a{blocks}", "done", "a0"), _block("done", first=_merge(blocks, "a"))]


def nested_ifs(blocks: int) -> list[str]:
    count = blocks // 2
    down = [_block(f"a{i}", f"b{i}", f"a{i + 1}") for i in range(count)]
    up = [_block(f"b{i}", f"b{i - 1}") for i in range(count - 1, 0, -1)]
    return [*down, _block(f"a{count}", f"b{count - 1}"), *up, _block("b0")]


def loops(blocks: int) -> list[str]:
    steps = []
    for i in range(blocks // 2):
        counter = f"%i{i} = phi i32 [ 0, %a{i} ], [ %j{i}, %b{i} ]\n  %j{i} = add i32 %i{i}, 1"
        counter += f"\n  %k{i} = add i32 %j{i}, %t"
        reader = f"store volatile i32 %j{i - 1}, ptr addrspace(1) %p" if i else ""
        steps.append(_block(f"a{i}", f"b{i}", first=reader))
        steps.append(_block(f"b{i}", f"a{i + 1}", f"b{i}", on=f"%k{i}", first=counter))
    return [*steps, _block(f"a{blocks // 2}")]


def irreducible(blocks: int) -> list[str]:
    count = blocks // 3
    steps = [
        _block(f"a{i}", f"b{i}", f"c{i}")
        + _block(f"b{i}", f"c{i}", f"a{i + 1}")
        + _block(f"c{i}", f"b{i}", f"a{i + 1}", on="%n")
        for i in range(count)
    ]
    return [*steps, _block(f"a{count}")]


def nested_loops(blocks: int) -> list[str]:
    count = blocks // 2
    down = [_block(f"a{i}", f"a{i + 1}") for i in range(count)]
    up = [_block(f"b{i}", f"a{i}", f"b{i - 1}" if i else "done") for i in reversed(range(count))]
    return [*down, _block(f"a{count}", f"b{count - 1}"), *up, _block("done")]


def fall_through(blocks: int) -> list[str]:
    count = blocks // 2
    steps = [
        _block(f"a{i}", f"b{i}", f"a{i + 1}") + _block(f"b{i}", f"b{i + 1}") for i in range(count)
    ]
    return [*steps, _block(f"a{count}", f"b{count}"), _block(f"b{count}")]


SHAPES = {
    shape.__name__: shape
    for shape in (
        *(diamonds, ladder, returns, breaks, nested_ifs),
        *(loops, irreducible, nested_loops, fall_through),
    )
}


def make_kernel(shape: str, blocks: int) -> str:
    return HEAD + "".join(SHAPES[shape](blocks)) + "}\n"


def cpu_seconds(function, text: str) -> float:
    """Without the cycle collector, whose cost depends on all else that the process holds."""
    gc.collect()
    gc.disable()
    start = time.process_time()
    try:
        function(text, "gfx942")
    except wavesmith.Unsupported:
        return math.nan
    finally:
        gc.enable()
    return time.process_time() - start


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m bench.uniformity_scale", description=__doc__)
    parser.add_argument("--shape", nargs="+", choices=SHAPES, default=SHAPES)
    parser.add_argument("--blocks", nargs="+", type=int, default=(1000, 10_000))
    parser.add_argument("--compile", action="store_true", help="time the compiler instead")
    options = parser.parse_args()
    function = wavesmith.compile if options.compile else analyze
    print(f"{'microseconds per block':24}" + "".join(f"{count:8}" for count in options.blocks))
    for shape in options.shape:
        times = [cpu_seconds(function, make_kernel(shape, n)) / n for n in options.blocks]
        print(f"{shape:24}" + "".join(f"{1e6 * each:8.0f}" for each in times), flush=True)


if __name__ == "__main__":
    main()
