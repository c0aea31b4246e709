"""The kernels of the Triton suite. `bench.triton_numpy` holds a NumPy reference for each."""

import triton
import triton.language as tl


@triton.jit
def vector_add(x, y, out, n, BLOCK: tl.constexpr):
    i = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    live = i < n
    tl.store(out + i, tl.load(x + i, live) + tl.load(y + i, live), live)


@triton.jit
def softmax(x, out, stride, n, BLOCK: tl.constexpr):
    base = tl.program_id(0) * stride
    i = tl.arange(0, BLOCK)
    v = tl.load(x + base + i, i < n, other=float("-inf"))
    e = tl.exp(v - tl.max(v, 0))
    tl.store(out + base + i, e / tl.sum(e, 0), i < n)


@triton.jit
def layer_norm(x, weight, bias, out, stride, n, eps, BLOCK: tl.constexpr):
    x += tl.program_id(0) * stride
    out += tl.program_id(0) * stride
    total = tl.zeros([BLOCK], tl.float32)
    for start in range(0, n, BLOCK):
        i = start + tl.arange(0, BLOCK)
        total += tl.load(x + i, i < n, other=0.0).to(tl.float32)
    mean = tl.sum(total, 0) / n
    squares = tl.zeros([BLOCK], tl.float32)
    for start in range(0, n, BLOCK):
        i = start + tl.arange(0, BLOCK)
        d = tl.where(i < n, tl.load(x + i, i < n, other=0.0).to(tl.float32) - mean, 0.0)
        squares += d * d
    scale = 1 / tl.sqrt(tl.sum(squares, 0) / n + eps)
    for start in range(0, n, BLOCK):
        i = start + tl.arange(0, BLOCK)
        v = tl.load(x + i, i < n, other=0.0).to(tl.float32)
        v = (v - mean) * scale * tl.load(weight + i, i < n) + tl.load(bias + i, i < n)
        tl.store(out + i, v, i < n)


@triton.jit
def rms_norm(x, weight, out, stride, n, eps, BLOCK: tl.constexpr):
    base = tl.program_id(0) * stride
    i = tl.arange(0, BLOCK)
    v = tl.load(x + base + i, i < n, other=0.0).to(tl.float32)
    scale = tl.rsqrt(tl.sum(v * v, 0) / n + eps)
    tl.store(out + base + i, v * scale * tl.load(weight + i, i < n).to(tl.float32), i < n)


@triton.jit
def matmul(a, b, c, M, N, K, lda, ldb, ldc, BM: tl.constexpr, BN: tl.constexpr, BK: tl.constexpr):
    """C = A @ B, all row-major. K is a multiple of BK."""
    m = tl.program_id(0) * BM + tl.arange(0, BM)
    n = tl.program_id(1) * BN + tl.arange(0, BN)
    k = tl.arange(0, BK)
    tl.assume(lda > 0)
    tl.assume(ldb > 0)
    pa = a + (m % M)[:, None] * lda + k[None, :]
    pb = b + k[:, None] * ldb + (n % N)[None, :]
    acc = tl.zeros([BM, BN], tl.float32)
    for _ in range(0, tl.cdiv(K, BK)):
        acc = tl.dot(tl.load(pa), tl.load(pb), acc)
        pa += BK
        pb += BK * ldb
    tl.store(
        c + m[:, None] * ldc + n[None, :], acc.to(tl.float16), (m[:, None] < M) & (n[None, :] < N)
    )


@triton.jit
def matmul_int4(
    a, packed, scales, c, K, lda, ldb, ldc, BM: tl.constexpr, BN: tl.constexpr, BK: tl.constexpr
):
    """C = A @ dequantise(B). An i32 of B holds 8 steps of K; a scale serves BK rows."""
    m = tl.program_id(0) * BM + tl.arange(0, BM)
    n = tl.program_id(1) * BN + tl.arange(0, BN)
    k = tl.arange(0, BK)
    acc = tl.zeros([BM, BN], tl.float32)
    for step in range(0, tl.cdiv(K, BK)):
        rows = step * BK + k
        words = tl.load(packed + (rows // 8)[:, None] * ldb + n[None, :])
        nibbles = (words >> ((k % 8) * 4)[:, None]) & 15
        w = (nibbles - 8).to(tl.float16) * tl.load(scales + step * ldb + n)[None, :]
        acc = tl.dot(tl.load(a + m[:, None] * lda + rows[None, :]), w, acc)
    tl.store(c + m[:, None] * ldc + n[None, :], acc.to(tl.float16))


@triton.jit
def _attend(
    acc,
    total,
    peak,
    q,
    k,
    v,
    m,
    lo,
    hi,
    scale,
    D: tl.constexpr,
    BN: tl.constexpr,
    MASK: tl.constexpr,
):
    d = tl.arange(0, D)
    for start in range(lo, hi, BN):
        n = tl.multiple_of(start, BN) + tl.arange(0, BN)
        s = tl.dot(q, tl.load(k + n[None, :] * D + d[:, None])) * scale
        if MASK:
            s = tl.where(m[:, None] >= n[None, :], s, -1.0e6)
        new_peak = tl.maximum(peak, tl.max(s, 1))
        p = tl.exp2(s - new_peak[:, None])
        fade = tl.exp2(peak - new_peak)
        total = total * fade + tl.sum(p, 1)
        acc = tl.dot(
            p.to(tl.float16), tl.load(v + n[:, None] * D + d[None, :]), acc * fade[:, None]
        )
        peak = new_peak
    return acc, total, peak


@triton.jit
def attention_fwd(
    q,
    k,
    v,
    out,
    lse,
    seq,
    scale,
    D: tl.constexpr,
    BM: tl.constexpr,
    BN: tl.constexpr,
    CAUSAL: tl.constexpr,
):
    """Tensors are [head, seq, D]; seq is a multiple of BM; scale includes log2(e)."""
    head = tl.program_id(1) * seq
    first = tl.program_id(0) * BM
    m = first + tl.arange(0, BM)
    tile = (head + m)[:, None] * D + tl.arange(0, D)[None, :]
    qs = tl.load(q + tile)
    k += head * D
    v += head * D
    acc = tl.zeros([BM, D], tl.float32)
    total = tl.zeros([BM], tl.float32)
    peak = tl.full([BM], float("-inf"), tl.float32)
    if CAUSAL:
        acc, total, peak = _attend(acc, total, peak, qs, k, v, m, 0, first, scale, D, BN, False)
        acc, total, peak = _attend(
            acc, total, peak, qs, k, v, m, first, first + BM, scale, D, BN, True
        )
    else:
        acc, total, peak = _attend(acc, total, peak, qs, k, v, m, 0, seq, scale, D, BN, False)
    tl.store(lse + head + m, peak + tl.log2(total))
    tl.store(out + tile, (acc / total[:, None]).to(tl.float16))


@triton.jit
def attention_bwd_kv(
    q,
    k,
    v,
    dout,
    lse,
    delta,
    dk,
    dv,
    seq,
    scale,
    D: tl.constexpr,
    BM: tl.constexpr,
    BN: tl.constexpr,
):
    """Gradients of K and V for causal attention; delta is rowsum(out * dout)."""
    head = tl.program_id(1) * seq
    first = tl.program_id(0) * BN
    n = first + tl.arange(0, BN)
    d = tl.arange(0, D)
    tile = (head + n)[:, None] * D + d[None, :]
    ks = tl.load(k + tile)
    vs = tl.load(v + tile)
    dks = tl.zeros([BN, D], tl.float32)
    dvs = tl.zeros([BN, D], tl.float32)
    for start in range(first, seq, BM):
        m = tl.multiple_of(start, BM) + tl.arange(0, BM)
        rows = (head + m)[:, None] * D + d[None, :]
        qs = tl.load(q + rows)
        dos = tl.load(dout + rows)
        p = tl.exp2(tl.dot(ks, tl.trans(qs)) * scale - tl.load(lse + head + m)[None, :])
        p = tl.where(m[None, :] >= n[:, None], p, 0.0)
        dvs = tl.dot(p.to(tl.float16), dos, dvs)
        ds = p * (tl.dot(vs, tl.trans(dos)) - tl.load(delta + head + m)[None, :])
        dks = tl.dot(ds.to(tl.float16), qs, dks)
    tl.store(dk + tile, (dks * scale * 0.6931471805599453).to(tl.float16))
    tl.store(dv + tile, dvs.to(tl.float16))


@triton.jit
def scan(x, out, n, BLOCK: tl.constexpr):
    base = tl.program_id(0) * n
    carry = 0.0
    for start in range(0, n, BLOCK):
        i = start + tl.arange(0, BLOCK)
        v = tl.load(x + base + i, i < n, other=0.0)
        tl.store(out + base + i, tl.cumsum(v, 0) + carry, i < n)
        carry += tl.sum(v, 0)


@triton.jit
def histogram(x, weight, counts, sums, n, bins, BLOCK: tl.constexpr):
    i = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    slot = tl.abs(tl.load(x + i, i < n, other=0)) % bins
    tl.atomic_add(counts + slot, 1, i < n)
    tl.atomic_add(sums + slot, tl.load(weight + i, i < n), i < n, sem="relaxed")
