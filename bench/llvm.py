"""LLVM's tools, which make the baseline."""

import subprocess
import tempfile
from pathlib import Path


class ToolError(Exception):
    """An outside program is missing, or it failed."""


def run(*command: str | Path, stdin: str | None = None, cwd: Path | None = None) -> str:
    """What the command prints."""
    try:
        done = subprocess.run(
            command, input=stdin, cwd=cwd, capture_output=True, encoding="utf-8", errors="replace"
        )
    except FileNotFoundError:
        raise ToolError(f"{command[0]} is not installed") from None
    if done.returncode:
        lines = done.stderr.splitlines()
        causes = [line for line in lines if "error" in line.lower()] or lines
        raise ToolError(f"{command[0]}: {causes[0] if causes else f'status {done.returncode}'}")
    return done.stdout


def machine(target: str) -> list[str]:
    """The options of llc and llvm-mc for a target such as gfx1100:wavefrontsize64+."""
    name, *settings = target.split(":")
    return [f"-mcpu={name}", *(f"-mattr={setting[-1]}{setting[:-1]}" for setting in settings)]


def llc(target: str) -> list[str]:
    """The baseline's compile command, less its files."""
    return ["llc-22", "-O3", *machine(target)]


def compile_commands(source: Path, target: str, output: Path, *switches: str) -> list[list[str]]:
    """The commands that turn an IR file into a linked code object."""
    unlinked = f"{output}.o"
    return [
        [*llc(target), *switches, "-filetype=obj", str(source), "-o", unlinked],
        ["ld.lld-22", "-shared", unlinked, "-o", str(output)],
    ]


def compile_ir(text: str, target: str, *switches: str) -> bytes:
    """llc's linked code object for this IR."""
    with tempfile.TemporaryDirectory() as folder:
        source, output = Path(folder, "k.ll"), Path(folder, "k.hsaco")
        source.write_text(text, "utf-8")
        for command in compile_commands(source, target, output, *switches):
            run(*command)
        return output.read_bytes()


def assemble(text: str, target: str) -> bytes:
    """llvm-mc's linked code object for this assembly."""
    with tempfile.TemporaryDirectory() as folder:
        unlinked, output = Path(folder, "k.o"), Path(folder, "k.hsaco")
        options = ["-triple=amdgcn-amd-amdhsa", *machine(target)]
        run("llvm-mc-22", *options, "-filetype=obj", "-o", unlinked, stdin=text)
        run("ld.lld-22", "-shared", unlinked, "-o", output)
        return output.read_bytes()
