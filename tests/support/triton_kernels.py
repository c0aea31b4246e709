import triton
import triton.language as tl


@triton.jit
def copy_rows(out, source, out_stride, row_stride, column_stride, n, BLOCK: tl.constexpr):
    row, i = tl.program_id(0), tl.arange(0, BLOCK)
    x = tl.load(source + row * row_stride + i * column_stride, i < n)
    tl.store(out + row * out_stride + i, x, i < n)


@triton.jit
def multiply_add(out, x):
    tl.store(out, tl.load(x) * tl.load(x + 1) + tl.load(x + 2))


@triton.jit
def scalars(out, flag, wide, pair, missing, real: tl.float64):
    tl.store(out, tl.where(flag, wide, 0).to(tl.float64))
    tl.store(out + 1, tl.load(pair[0]) + pair[1])
    tl.store(out + 2, real if missing is None else 0.0)


@triton.jit
def matmul(out, a, b, N: tl.constexpr):
    i = tl.arange(0, N)
    square = i[:, None] * N + i[None, :]
    tl.store(out + square, tl.dot(tl.load(a + square), tl.load(b + square)))


@triton.jit
def through_fp8(out, x):
    i = tl.arange(0, 4)
    tl.store(out + i, tl.load(x + i).to(tl.float8e4b8).to(tl.float32))


@triton.jit
def double_tile(tiles):
    tiles.store([0, 4], tiles.load([0, 4]) * 2)


@triton.jit
def refused(x):
    text: tl.constexpr = ".rept 2\nv_mov_b32 $0, $1\n.endr"
    tl.store(x, tl.inline_asm_elementwise(text, "=v,v", [tl.load(x)], tl.float32, True, 1))


@triton.autotune([triton.Config({"STEP": step}) for step in (1, 64)], [], restore_value=["total"])
@triton.jit
def accumulate(total, x, STEP: tl.constexpr):
    for start in range(0, 64, STEP):
        tl.atomic_add(total, tl.sum(tl.load(x + start + tl.arange(0, STEP))))
