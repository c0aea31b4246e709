"""Split barriers, asynchronous loads to LDS, and transposed reads."""

import numpy as np
import pytest
from support.ir import build, instructions, kernel, launch

import wavesmith
from wavesmith.errors import ExecutionError, Unsupported

TILE = "@tile = addrspace(3) global [4096 x i8] undef, align 16"
MARK = "call void @llvm.amdgcn.asyncmark()\n"
RELEASE = 'fence syncscope("workgroup") release\n'


def fetch(number):
    """Row `number` of `in`, which has 16 bytes for each lane, to that row of the tile."""
    return f"""
  %from{number} = getelementptr [16 x i8], ptr addrspace(1) %in, i32 %t
  call void @llvm.amdgcn.global.load.async.lds(ptr addrspace(1) %from{number},
    ptr addrspace(3) @tile, i32 16, i32 {1024 * number}, i32 0)
""".replace(",\n    ", ", ")


def wait(batches):
    return f"call void @llvm.amdgcn.wait.asyncmark(i16 {batches})\n"


def copy_out(number):
    return f"""
  %at{number} = getelementptr [64 x <4 x i32>], ptr addrspace(3) @tile, i32 {number}, i32 %t
  %row{number} = load <4 x i32>, ptr addrspace(3) %at{number}
  %to{number} = getelementptr [64 x <4 x i32>], ptr addrspace(1) %out, i32 {number}, i32 %t
  store <4 x i32> %row{number}, ptr addrspace(1) %to{number}
"""


def vector_waits(code):
    return [line.split("vmcnt(")[1][0] for line in instructions(code) if "vmcnt(" in line]


def rows(code):
    source, out = np.arange(1024, dtype=np.int32).reshape(4, 256), np.zeros((4, 256), np.int32)
    launch(code, source, out)
    return [np.array_equal(a, b) for a, b in zip(source, out, strict=True)]


BATCHES = fetch(0) + MARK + fetch(1) + fetch(2) + MARK + fetch(3) + MARK


@pytest.mark.parametrize(
    ("left", "counts"), [(0, ["0"]), (1, ["1"]), (2, ["3"]), (3, []), (40, [])]
)
def test_a_wait_counts_the_loads_of_the_batches_that_may_stay(left, counts):
    code = wavesmith.compile(kernel(BATCHES + RELEASE + wait(left), top=TILE), "gfx950")
    assert vector_waits(code) == counts


def test_a_batch_is_there_after_its_wait_and_not_before():
    early = BATCHES + wait(2) + copy_out(0)
    assert rows(wavesmith.compile(kernel(early, top=TILE), "gfx950"))[0]
    with pytest.raises(ExecutionError, match=r"\[race\]"):
        rows(wavesmith.compile(kernel(early + copy_out(1), top=TILE), "gfx950"))


def test_marks_are_counted_round_a_loop():
    body = f"""{fetch(0)}{MARK} br label %loop
loop:
  %trip = phi i32 [0, %entry], [%next, %loop]
  {fetch(1)}{fetch(2)}{MARK}{wait(1)}
  %next = add i32 %trip, 1
  %again = icmp ult i32 %next, %n
  br i1 %again, label %loop, label %end
end:"""
    code = wavesmith.compile(kernel(body, top=TILE, params=", i32 %n"), "gfx950")
    assert vector_waits(code) == ["2"]


def test_more_marks_than_are_tracked_still_wait():
    code = wavesmith.compile(kernel(fetch(0) + MARK * 30 + wait(25), top=TILE), "gfx950")
    assert vector_waits(code) == ["0"]


def test_loads_of_16_bytes_need_gfx950():
    with pytest.raises(Unsupported, match="on gfx942, .* of 16 bytes"):
        build(kernel(fetch(0), top=TILE), "gfx942")


@pytest.mark.parametrize(
    ("target", "name", "space", "bits", "dwords", "group"),
    [
        ("gfx950", "ds.read.tr16.b64", 3, 16, 2, 16),
        ("gfx950", "ds.read.tr8.b64", 3, 8, 2, 16),
        ("gfx950", "ds.read.tr6.b96", 3, 6, 3, 16),
        ("gfx950", "ds.read.tr4.b64", 3, 4, 2, 16),
        ("gfx1201", "global.load.tr.b128", 1, 16, 4, 8),
    ],
)
def test_each_lane_gets_a_column_of_what_its_group_reads(target, name, space, bits, dwords, group):
    type = f"<{dwords} x i32>"
    body = f"""
  %p1 = getelementptr <4 x i32>, ptr addrspace(1) %in, i32 %t
  %p3 = getelementptr <4 x i32>, ptr addrspace(3) @tile, i32 %t
  %row = load <4 x i32>, ptr addrspace(1) %p1
  store <4 x i32> %row, ptr addrspace(3) %p3
  %column = call {type} @llvm.amdgcn.{name}(ptr addrspace({space}) %p{space})
  %to = getelementptr <4 x i32>, ptr addrspace(1) %out, i32 %t
  store {type} %column, ptr addrspace(1) %to"""
    source = np.random.default_rng(0).integers(0, 256, (64, 16), np.uint8)
    out = np.zeros_like(source)
    launch(build(kernel(body, top=TILE), target), source, out)
    read, found = (np.unpackbits(x[:, : 4 * dwords], bitorder="little") for x in (source, out))
    count = 32 * dwords // bits
    columns = read.reshape(-1, count, group, bits).swapaxes(1, 2)
    assert np.array_equal(found, columns.ravel())


@pytest.mark.parametrize("wave_size", [32, 64])
@pytest.mark.parametrize("bits", [8, 16])
def test_a_transposed_global_load_gives_each_lane_a_run_of_k(bits, wave_size):
    """In wave64, lanes from 32 on get the second half of each run, and need no address."""
    lane = np.arange(wave_size)
    row = lane & 7 if bits == 16 else lane & 3 | lane >> 1 & 4
    half = lane >> 3 & 1 if bits == 16 else lane >> 2 & 1
    places = np.where(lane < 32, 16 * (lane // 16 * 8 + row) + 8 * half, 1 << 20)
    dwords = 8 * bits // wave_size
    type = {1: "i32", 2: "<2 x i32>" if bits == 8 else "<4 x i16>", 4: "<8 x i16>"}[dwords]
    body = f"""
  %mine = getelementptr {type}, ptr addrspace(1) %out, i32 %t
  %place = load i32, ptr addrspace(1) %mine
  %p = getelementptr i{bits}, ptr addrspace(1) %in, i32 %place
  %run = call {type} @llvm.amdgcn.global.load.tr.b{8 * bits}(ptr addrspace(1) %p)
  store {type} %run, ptr addrspace(1) %mine"""
    matrix = np.arange(256, dtype=f"u{bits // 8}").reshape(16, 16)
    out = np.repeat(places, dwords).astype(np.uint32)
    code = build(kernel(body), "gfx1201" + ":wavefrontsize64+" * (wave_size == 64))
    wavesmith.run(code, "k", wave_size, wave_size, [matrix, out])
    found, length = out.view(matrix.dtype).reshape(wave_size, -1), 256 // wave_size
    for at in lane:
        first = (at >> 4 & 1) * 8 + (at >> 5) * 4
        assert found[at].tolist() == matrix[first : first + length, at & 15].tolist()


REVERSE = """
  %mine = getelementptr i32, ptr addrspace(3) @tile, i32 %t
  store i32 %t, ptr addrspace(3) %mine
  fence syncscope("workgroup") release
  {}
  fence syncscope("workgroup") acquire
  %other = xor i32 %t, 63
  %theirs = getelementptr i32, ptr addrspace(3) @tile, i32 %other
  %value = load i32, ptr addrspace(3) %theirs
  %to = getelementptr i32, ptr addrspace(1) %out, i32 %t
  store i32 %value, ptr addrspace(1) %to"""
SIGNAL = "call void @llvm.amdgcn.s.barrier.signal(i32 -1)\n"
WAIT = "call void @llvm.amdgcn.s.barrier.wait(i16 -1)\n"


@pytest.mark.parametrize("barrier", [SIGNAL + WAIT, "call void @llvm.amdgcn.s.barrier()"])
def test_a_split_barrier_hands_over_lds(barrier):
    out = np.zeros(64, np.int32)
    launch(build(kernel(REVERSE.format(barrier), top=TILE), "gfx1201"), None, out)
    assert np.array_equal(out, np.arange(64)[::-1])


@pytest.mark.parametrize(("half", "fault"), [(SIGNAL, "race"), (WAIT, "has not signalled")])
def test_half_a_barrier_is_a_fault(half, fault):
    code = wavesmith.compile(kernel(REVERSE.format(half), top=TILE), "gfx1201")
    with pytest.raises(ExecutionError, match=fault):
        launch(code, None, np.zeros(64, np.int32))
