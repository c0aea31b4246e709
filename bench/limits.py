"""Try each limit of docs/limits.md with an input far past it, under a cap on memory and time.

    python -m bench.limits [NAME...]

Each command must exit as stated, give the stated words without a traceback, and leave no output.
"""

import os
import resource
import struct
import subprocess
import sys
import tempfile
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

MEMORY_BYTES = 2 << 30
CPU_SECONDS = 10
COMPILE = "compile {} --target gfx942 -o out"


class Trial(NamedTuple):
    file: str
    contents: Callable[[], str | bytes | int]  # a number is the size of a file of zeros
    words: str
    command: str = COMPILE
    status: int = 2


def _kernel(body="", before=""):
    return f"{before}\ndefine amdgpu_kernel void @k(ptr addrspace(1) %p) {{\n{body}\nret void\n}}\n"


def _calls(depth, width):
    """Each function calls the next one `width` times."""
    bodies = [f"call void @f{level + 1}()\n" * width for level in range(depth)] + [""]
    functions = [f"define void @f{n}() {{\n{body}ret void\n}}\n" for n, body in enumerate(bodies)]
    return _kernel("call void @f0()", "".join(functions))


def _calls_from_below():
    """The kernel calls the innermost function first, so each is met at a depth of one."""
    calls = "".join(f"call void @f{level}()\n" for level in reversed(range(1000)))
    return _calls(1000, 1).replace("call void @f0()\n", calls)


def _many_variables():
    variable = "addrspace(1) global [200000000 x i8] zeroinitializer"
    return _kernel("", "".join(f"@g{number} = {variable}\n" for number in range(50)))


def _copy(type):
    return _kernel(f"%v = load {type}, ptr addrspace(1) %p\nstore {type} %v, ptr addrspace(1) %p")


def _doubling_types(depth):
    named = "".join(f"%t{n + 1} = type {{ %t{n}, %t{n} }}\n" for n in range(depth))
    return f"%t0 = type {{ i32 }}\n{named}{_copy(f'%t{depth}')}"


def _nested_branches(depth):
    lines = ["%i = call i32 @llvm.amdgcn.workitem.id.x()", "br label %in0"]
    for n in range(depth):
        lines += [f"in{n}:", f"%c{n} = icmp ne i32 %i, {n}"]
        lines += [f"br i1 %c{n}, label %in{n + 1}, label %out{n}"]
    lines += [f"in{depth}:"]
    for n in reversed(range(depth)):
        lines += [f"br label %out{n}", f"out{n}:", "store volatile i32 0, ptr addrspace(1) %p"]
    return _kernel("\n".join(lines))


def _compressed(stated_bytes, real_bytes):
    packed = zlib.compress(bytes(real_bytes), 1)
    return b"CCOB" + struct.pack("<HHQQQ", 3, 0, 32 + len(packed), stated_bytes, 0) + packed


def _endless():
    import wavesmith

    body = "br label %l\nl:\nstore volatile i32 0, ptr addrspace(1) %p\nbr label %l\nout:"
    text = _kernel(body, "@g = addrspace(1) global i32 0").replace("ptr addrspace(1) %p)", ")")
    return bytes(wavesmith.compile(text.replace("%p", "@g"), "gfx942"))


def _metadata(depth):
    return f".amdgpu_metadata\na: {'[' * depth}{']' * depth}\n.end_amdgpu_metadata\n"


def _rule(pattern):
    return f"version 1\nstage simplify\ndeep: {pattern} -> x\n"


_MANY = 100_000
TRIALS = {
    "text-size": Trial("a.ll", lambda: 1 << 33, "more than"),
    "binary-size": Trial("a.hsaco", lambda: 1 << 33, "more than 4096 MiB", "check {}"),
    "integer-bits": Trial("a.ll", lambda: _copy("i8000000"), "4096"),
    "vector-elements": Trial("a.ll", lambda: _copy("<4000000000 x i8>"), "4096"),
    "scalars": Trial("a.ll", lambda: _copy("[4000000000 x i32]"), "16384"),
    "doubling-types": Trial("a.ll", lambda: _doubling_types(50), "16384"),
    "empty-members": Trial("a.ll", lambda: _copy("[4000000000 x {}]"), "16384"),
    "type-nesting": Trial("a.ll", lambda: _copy("{" * _MANY + "i8" + "}" * _MANY), "64"),
    "named-type-nesting": Trial("a.ll", lambda: _doubling_types(5000), "64"),
    "call-depth": Trial("a.ll", lambda: _calls(5000, 1), "64 deep"),
    "call-depth-from-below": Trial("a.ll", _calls_from_below, "64 deep"),
    "inlining": Trial("a.ll", lambda: _calls(50, 2), "inlining"),
    "variable": Trial(
        "a.ll",
        lambda: _kernel("", "@g = addrspace(1) global [4000000000000 x i8] zeroinitializer"),
        "larger than",
    ),
    "variables": Trial("a.ll", _many_variables, "variables take over"),
    "scratch": Trial(
        "a.ll",
        lambda: _kernel(
            "%a = alloca [4000000000 x i8], addrspace(5)\nstore volatile i8 0, ptr addrspace(5) %a"
        ),
        "private memory",
    ),
    "masks": Trial("a.ll", lambda: _nested_branches(3000), "divergent branches"),
    "macro-depth": Trial("a.s", lambda: ".macro m\nm\n.endm\nm\n", "256"),
    "include-depth": Trial("a.s", lambda: '.include "a.s"\n', "256"),
    "repetition": Trial("a.s", lambda: ".rept 4000000000\ns_nop 0\n.endr\n", "lines"),
    "nested-repetition": Trial(
        "a.s", lambda: ".rept 1000\n" * 4 + "a = 1\n" + ".endr\n" * 4, "lines"
    ),
    "macro-text": Trial("a.s", lambda: ".macro m a\nm \\a\\a\n.endm\nm x\n", "characters"),
    "expression": Trial("a.s", lambda: f"s_nop {'(' * _MANY}0{')' * _MANY}\n", "nest"),
    "metadata": Trial("a.s", lambda: _metadata(_MANY), "nest"),
    "assembled-bytes": Trial("a.s", lambda: ".fill 4000000000, 8, 0\n", "268435456"),
    "image": Trial("a.s", lambda: ".bss\n.zero 4000000000000\n", "bytes"),
    "virtual-width": Trial("a.s", lambda: "k:\n.vreg %x[4000000000]\ns_endpgm\n", "1 to 1024"),
    "stated-bundle": Trial("a.co", lambda: _compressed(1 << 40, 1), "limit", "check {}"),
    "lying-bundle": Trial("a.co", lambda: _compressed(100, 1 << 24), "size", "check {}"),
    "rule-nesting": Trial(
        "a.rules", lambda: _rule("fneg(" * _MANY + "x" + ")" * _MANY), "tokens", "rules check {}"
    ),
    "model-size": Trial("a.toml", lambda: 1 << 33, "more than 16 MiB", "model check {}"),
    "model-includes": Trial(
        "a.toml", lambda: 'version = 1\ninclude = "a.toml"', "16 deep", "model check {}"
    ),
    "steps": Trial("a.hsaco", _endless, "10000", "run {} --grid 64 --max-steps 10000", 1),
}


def _cap():
    resource.setrlimit(resource.RLIMIT_AS, (MEMORY_BYTES, MEMORY_BYTES))
    resource.setrlimit(resource.RLIMIT_CPU, (CPU_SECONDS, CPU_SECONDS))


def attempt(trial):
    """What went wrong or "", the CPU seconds, and the peak memory in MiB."""
    with tempfile.TemporaryDirectory() as folder, tempfile.TemporaryFile() as log:
        contents = trial.contents()
        with Path(folder, trial.file).open("wb") as file:
            if isinstance(contents, int):
                file.truncate(contents)
            else:
                file.write(contents.encode() if isinstance(contents, str) else contents)
        command = [sys.executable, "-m", "wavesmith", *trial.command.format(trial.file).split()]
        environment = os.environ | {"OPENBLAS_NUM_THREADS": "1"}  # each reserves address space
        process = subprocess.Popen(
            command, cwd=folder, stdout=log, stderr=log, preexec_fn=_cap, env=environment
        )
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
        log.seek(0)
        said = log.read().decode()
        is_clean = os.listdir(folder) == [trial.file] and "Traceback" not in said
    is_right = is_clean and process.returncode == trial.status and trial.words in said
    problem = "" if is_right else f"exit status {process.returncode}: {said[-200:].strip()}"
    return problem, usage.ru_utime + usage.ru_stime, usage.ru_maxrss >> 10


def main():
    failed = False
    for name in sys.argv[1:] or TRIALS:
        problem, seconds, mebibytes = attempt(TRIALS[name])
        print(f"{name:20} {seconds:5.1f} s {mebibytes:5} MiB  {problem or 'refused'}", flush=True)
        failed |= bool(problem)
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
