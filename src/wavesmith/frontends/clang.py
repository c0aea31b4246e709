"""OpenCL C and HIP to optimised LLVM IR, through the clang on PATH.

Source that uses only clang's builtins needs nothing of ROCm. So where clang misses ROCm's device
libraries or HIP's headers it is run without them, and only source that needs them is refused.
"""

from __future__ import annotations

import re
import shutil
import subprocess

from wavesmith.errors import InputError, Unsupported
from wavesmith.isa.target import Target, find_target
from wavesmith.pipeline.options import Options

_NAMES = ("clang", "amdclang", *(f"clang-{version}" for version in range(30, 16, -1)))
_QUALIFIERS = ("global", "device", "host", "shared", "constant")
_NO_LIBRARIES = "-nogpulib"
_NO_HEADERS = "-nogpuinc"
# What clang says, and the options that do without it.
_WITHOUT = {
    "cannot find ROCm device library": [_NO_LIBRARIES],
    "cannot find HIP runtime": [
        _NO_HEADERS,
        *(f"-D__{name}__=__attribute__(({name}))" for name in _QUALIFIERS),
    ],
}
_INSTALL_LIBRARIES = (
    "install ROCm's device libraries (the package rocm-device-libs, from AMD or conda-forge), and "
    "set HIP_DEVICE_LIB_PATH to the folder that holds ocml.bc"
)
_INSTALL_HEADERS = (
    "clang found no HIP headers; if this file needs them, install HIP (hip-dev from AMD, or "
    "libamdhip64-dev from Debian) and set HIP_PATH"
)
_LIBRARY_CALL = re.compile(r"^declare [^@\n]*@(_Z\w+|__oc[km]l_\w+)", re.M)


def run_clang(path: str, language: str, options: Options) -> str:
    command = _command(path, language, options)
    done = _run(command)
    for complaint, remedy in _WITHOUT.items():
        if done.returncode and complaint in done.stderr:
            command[1:1] = remedy
            done = _run(command)
    diagnostics = done.stderr.rstrip()
    if done.returncode:
        hint = f"\n{_INSTALL_HEADERS}" if _NO_HEADERS in command else ""
        raise InputError(f"clang failed:\n{diagnostics}{hint}", 0, path)
    if diagnostics:
        options.show(diagnostics)
    missing = _LIBRARY_CALL.search(done.stdout) if _NO_LIBRARIES in command else None
    if missing:
        raise Unsupported(f"@{missing[1]} is not defined; {_INSTALL_LIBRARIES}", 0, path)
    return done.stdout


def _run(command: list[str]) -> subprocess.CompletedProcess[str]:
    return subprocess.run(command, capture_output=True, encoding="utf-8", errors="replace")


def _command(path: str, language: str, options: Options) -> list[str]:
    clang = next(filter(None, map(shutil.which, _NAMES)), None)
    if clang is None:
        remedy = "install it (on Debian, apt install clang-22) and put it on PATH"
        raise Unsupported(f"a .{language} file needs clang: {remedy}", 0, path)
    if not options.target:
        raise InputError("source code names no target; give one, such as --target gfx942", 0, path)
    return [
        clang,
        *("-x", language, "-O3", "-S", "-emit-llvm", "-gline-tables-only", "-o", "-"),
        *_machine_options(language, find_target(options.target)),
        *(f"-D{macro}" for macro in options.macros),
        *(f"-I{folder}" for folder in options.include_dirs),
        *options.clang_options,
        f"./{path}" if path.startswith(("-", "@")) else path,  # not an option or a response file
    ]


def _machine_options(language: str, target: Target) -> list[str]:
    if language == "hip":
        chosen = [f"--offload-arch={target.id}", "--offload-device-only"]
        # HIP's older headers need it, and clang 22 no longer defines it.
        chosen.append(f"-D__AMDGCN_WAVEFRONT_SIZE={target.wave_size}")
    else:
        chosen = ["--target=amdgcn-amd-amdhsa", f"-mcpu={target.id}"]
    if target.wave_size == 64:
        chosen.append("-mwavefrontsize64")
    return chosen
