"""From a mnemonic, as it may be written, to the opcodes that it could mean."""

from __future__ import annotations

from typing import Final

from wavesmith.isa.layout import MachineOp, machine
from wavesmith.isa.table import opcodes
from wavesmith.isa.target import Target
from wavesmith.isa.vopd import duals

# The forms that each suffix allows. A VOP3P instruction, whose form is "", may be called _e64.
_SUFFIXES: Final = {
    "_e64_dpp": ("e64_dpp", "e64_dpp8", "dpp", "dpp8"),
    "_dpp": ("dpp", "dpp8", "e64_dpp", "e64_dpp8"),
    "_e32": ("e32", ""),
    "_e64": ("e64", ""),
    "_sdwa": ("sdwa",),
}
# Without a suffix, the shortest encoding that fits wins.
_ORDER: Final = "e32 e64 sdwa dpp dpp8 e64_dpp e64_dpp8 imm imm_rtn sgpr sgpr_rtn".split()
_LAST: Final = ("sgpr_imm", "sgpr_imm_rtn")


class Mnemonics:
    def __init__(self, target: Target) -> None:
        self.table = opcodes(target)
        self.aliases = dict(self.table.aliases())
        self.names: dict[str, list[str]] = {}  # of opcodes, by mnemonic without a suffix
        self.found: dict[str, list[MachineOp]] = {}
        for row in self.table.rows():
            if not row[0].endswith("/alt"):
                self.names.setdefault(_split(row[2])[0], []).append(row[0].removesuffix("/64"))
        self.halves = {op.mnemonic: op for op in duals(target).written.values()}
        for mnemonic, op in list(self.halves.items()):
            self.halves[mnemonic.replace("_num_", "_")] = op

    def candidates(self, mnemonic: str) -> list[MachineOp]:
        """The opcodes in the order to try them; none if the target has no such instruction."""
        found = self.found.get(mnemonic)
        if found is None:
            stem, suffix = _split(mnemonic)
            names = self.names.get(self.aliases.get(stem, stem), [])
            ops = [machine(self.table[name]) for name in names]
            found = sorted([op for op in ops if _allows(suffix, op)], key=_rank)
            if found:
                self.found[mnemonic] = found
        return found


_MNEMONICS: Final[dict[str, Mnemonics]] = {}


def mnemonics(target: Target) -> Mnemonics:
    found = _MNEMONICS.get(target.key)
    if found is None:
        found = _MNEMONICS[target.key] = Mnemonics(target)
    return found


def _split(mnemonic: str) -> tuple[str, str]:
    for suffix in _SUFFIXES:
        if mnemonic.endswith(suffix):
            return mnemonic.removesuffix(suffix), suffix
    return mnemonic, ""


def _allows(suffix: str, op: MachineOp) -> bool:
    if suffix == "_e64_dpp" and len(op.words) < 3:
        return False
    return not suffix or op.form in _SUFFIXES[suffix]


def _rank(op: MachineOp) -> int:
    """Opcodes that demand more, such as offen and lds, come before those that demand less."""
    if "nsa" in op.form:  # [v1, v2] is also a way to write v[1:2]
        return -len(op.srcs)
    if op.form in _ORDER:
        return _ORDER.index(op.form)
    if op.form in _LAST:
        return len(_ORDER)
    return -len([token for token in op.layout.trailing if token[0] == "="])
