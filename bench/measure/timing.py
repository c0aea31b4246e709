"""The CPU time and memory that compiling takes."""

import compileall
import functools
import os
import shutil
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

import wavesmith
from bench import llvm
from bench.corpus import Entry

# A process inherits its parent's peak memory, so commands start from this small one.
LAUNCHER = """
import os, sys
_, status, usage = os.wait4(os.posix_spawnp(sys.argv[1], sys.argv[1:], os.environ), 0)
print(usage.ru_utime + usage.ru_stime, usage.ru_maxrss)
sys.exit(status != 0)
"""
EMPTY_KERNEL = """
target triple = "amdgcn-amd-amdhsa"
define amdgpu_kernel void @empty() {
  ret void
}
"""
STARTUP_RUNS = 5
LEAST_SECONDS = 0.001  # llc's time less its start-up is noise below this


@dataclass(frozen=True)
class Cost:
    fresh_seconds: float | None  # a new process for the file
    warm_seconds: float  # without start-up
    peak_bytes: int | None


def process_cost(command: list[str]) -> tuple[float, int]:
    """The command's CPU seconds and peak bytes."""
    launcher = [sys.executable, "-I", "-S", "-c", LAUNCHER]
    done = subprocess.run([*launcher, *command], capture_output=True, text=True)
    if done.returncode:
        raise llvm.ToolError(f"{command[0]} failed: {done.stderr.strip().splitlines()[-1:]}")
    seconds, kibibytes = done.stdout.split()[-2:]
    return float(seconds), int(kibibytes) << 10


def _llc_costs(source: Path, target: str) -> list[tuple[float, int]]:
    """The cost of llc, and of the linker."""
    with tempfile.TemporaryDirectory() as folder:
        commands = llvm.compile_commands(source, target, Path(folder, "k.hsaco"))
        return [process_cost(command) for command in commands]


@functools.cache
def _llc_startup_seconds(target: str) -> float:
    with tempfile.TemporaryDirectory() as folder:
        source = Path(folder, "empty.ll")
        source.write_text("", "utf-8")
        triple = "-mtriple=amdgcn-amd-amdhsa"
        command = [*llvm.llc(target), triple, "-filetype=null", str(source)]
        return min(process_cost(command)[0] for _ in range(STARTUP_RUNS))


def baseline_cost(entry: Entry) -> Cost:
    if stages := entry.facts().get("seconds"):  # llc cannot read Triton's IR
        return Cost(None, stages["amdgcn"] + stages["hsaco"], None)
    (llc_seconds, llc_bytes), (link_seconds, _) = _llc_costs(entry.path, entry.target)
    warm = max(LEAST_SECONDS, llc_seconds - _llc_startup_seconds(entry.target))
    return Cost(llc_seconds + link_seconds, warm, llc_bytes)


@functools.cache
def _warm_up(target: str) -> None:
    wavesmith.compile(EMPTY_KERNEL, target=target)


def our_cost(entry: Entry) -> tuple[bytes, Cost]:
    """Our code object, and what it cost."""
    _warm_up(entry.target)
    start = time.process_time()
    data = bytes(entry.compile())
    warm = time.process_time() - start
    program = str(Path(sys.executable).with_name("wavesmith"))
    options = ["--target", entry.target, *["--fp-contract"] * entry.fp_contract]
    with tempfile.TemporaryDirectory() as folder:
        output = str(Path(folder, "k.hsaco"))
        fresh, peak = process_cost([program, "compile", str(entry.path), *options, "-o", output])
    return data, Cost(fresh, warm, peak)


def build_kind() -> str:
    compiled = any(Path(wavesmith.__file__).parent.rglob("*.so"))
    return "mypyc" if compiled else "pure Python"


def run_with_pure_build(command: list[str]) -> int:
    """Run a command on a copy of the package that has no compiled modules. Returns its status."""
    with tempfile.TemporaryDirectory() as folder:
        compiled = shutil.ignore_patterns("*.so", "__pycache__")
        shutil.copytree(Path(wavesmith.__file__).parent, Path(folder, "wavesmith"), ignore=compiled)
        compileall.compile_dir(folder, quiet=1)
        return subprocess.run(command, env=os.environ | {"PYTHONPATH": folder}).returncode
