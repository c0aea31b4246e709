"""Turn OpenCL suites into optimised AMDGPU IR, one file for each kernel.

Packages are downloaded and unpacked, never installed. Needs apt-get, dpkg-deb, tar, clang-22,
opt-22, and micromamba unless ROCm's device libraries are given.
"""

import re
import subprocess
from collections.abc import Iterator
from pathlib import Path

from bench.corpus import Entry
from bench.corpus.recipes import SUITES, Program
from bench.llvm import ToolError, run

DEVICE_LIBS = "rocm-device-libs=6.4.3"
NO_IMAGES = ("gfx90a", "gfx942", "gfx950")  # CDNA; on the last two, llc silently drops image reads
KERNEL = re.compile(r"^define [^@\n]*amdgpu_kernel void @(\w+)\(", re.M)
UNDEFINED = re.compile(r"^declare [^@\n]*@(?!llvm\.)([\w.]+)|^@([\w.]+) = external ", re.M)


def programs(cache: Path, name: str) -> Iterator[Program]:
    """A suite's programs. Its packages are downloaded on first use."""
    suite = SUITES[name]
    root = cache.resolve() / name
    if not (root / "done").exists():
        root.mkdir(parents=True, exist_ok=True)
        run("apt-get", "download", *suite.packages, cwd=root)
        for package in root.glob("*.deb"):
            _unpack(package, suite.members)
        (root / "done").touch()
    return suite.recipe(root)


def _unpack(package: Path, members: str) -> None:
    extract = ["tar", "-xC", package.parent, "--wildcards", members]
    with subprocess.Popen(["dpkg-deb", "--fsys-tarfile", package], stdout=subprocess.PIPE) as tar:
        subprocess.check_call(extract, stdin=tar.stdout)
    package.unlink()


def fetch_device_libs(cache: Path) -> Path:
    prefix = cache.resolve() / "rocm"
    libs = prefix / "lib/amdgcn/bitcode"
    if not libs.exists():
        places = ["-r", prefix.with_name("mamba"), "-p", prefix]
        run("micromamba", "create", "-y", *places, "-c", "conda-forge", "--no-deps", DEVICE_LIBS)
    return libs


def _front_end(program: Program, target: str, libs: Path, *flags: str) -> str:
    """Unoptimised IR, so that the kernels can be separated before the optimiser runs."""
    name, *settings = target.split(":")
    machine = ["--target=amdgcn-amd-amdhsa", f"-mcpu={name}", f"--rocm-device-lib-path={libs}"]
    machine += [f"-m{setting[:-1]}" for setting in settings]
    language = "-x cl -cl-std=CL1.2 -O3 -w -I. -Wno-incompatible-pointer-types".split()
    output = "-S -emit-llvm -Xclang -disable-llvm-passes -o - -".split()
    command = ["clang-22", *machine, *language, *program.flags.split(), *flags, *output]
    return run(*command, stdin=program.source, cwd=program.include)


def program_of(entry: Entry) -> Program:
    """The source of an application's kernel."""
    name = entry.name.rpartition(".")[0]
    return next(each for each in programs(entry.root / "cache", entry.suite) if each.name == name)


def unoptimised(entry: Entry, *flags: str) -> str:
    """What clang prints for the kernel's whole program."""
    libs = fetch_device_libs(entry.root / "cache")
    return _front_end(program_of(entry), entry.target, libs, *flags)


def _build_program(program: Program, target: str, libs: Path, folder: Path) -> Iterator[str]:
    module = _front_end(program, target, libs)
    kernels = [name for name in KERNEL.findall(module) if re.fullmatch(program.keep, name)]
    if not kernels:
        yield f"{program.name}: no kernel"
    elif program.test is not None:
        kernels = [",".join(kernels)]
    for kernel in kernels:
        name = program.name if program.test is not None else f"{program.name}.{kernel}"
        roots = f"-internalize-public-api-list={kernel}"
        text = run("opt-22", "-S", "-passes=internalize,globaldce,default<O3>", roots, stdin=module)
        if missing := UNDEFINED.search(text):
            yield f"{name}: needs {missing[1] or missing[2]}"
        elif program.test is None and text.count("\n  ") < 2:
            yield f"{name}: empty"
        elif target in NO_IMAGES and "@llvm.amdgcn.image." in text:
            yield f"{name}: uses images"
        else:
            (folder / f"{name}.ll").write_text(text, "utf-8")
            if program.test is not None:
                (folder / f"{name}.test").write_text(program.test, "utf-8")


def build_opencl(name: str, target: str, folder: Path, cache: Path, libs: Path) -> None:
    """Write a suite's kernels, and list in skipped.txt those left out and why."""
    skipped: list[str] = []
    for program in programs(cache, name):
        try:
            skipped += _build_program(program, target, libs, folder)
        except ToolError as error:
            skipped.append(f"{program.name}: {error}")
    (folder / "skipped.txt").write_text("".join(f"{line}\n" for line in skipped), "utf-8")
