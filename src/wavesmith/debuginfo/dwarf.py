"""Source locations from the DWARF line table of a linked code object.

That table does not say through which calls code was inlined. One that is damaged gives no
locations, since the code is worth checking and reading all the same.
"""

from __future__ import annotations

import io
from collections.abc import Iterator
from typing import Any

from elftools.dwarf.structs import DWARFStructs
from elftools.elf.elffile import ELFFile

from wavesmith.debuginfo.location import LineTable, Location, Position

_Row = tuple[int, Location | None]


def read_line_table(data: bytes) -> LineTable:
    try:
        return LineTable(_rows(ELFFile(io.BytesIO(data))) if b".debug_line\0" in data else [])
    except Exception:  # pyelftools has no one class for these: it asserts, and indexes past the end
        return LineTable([])


def _rows(file: ELFFile) -> list[_Row]:
    if file["e_type"] == "ET_REL":  # its addresses are yet to be filled in
        return []
    dwarf = file.get_dwarf_info(relocate_dwarf_sections=False, follow_links=False)
    ends: list[_Row] = []
    rows: list[_Row] = []
    for program, working_directory in _programs(dwarf):
        files = _files(program.header, working_directory)
        for state in [entry.state for entry in program.get_entries() if entry.state]:
            if state.end_sequence:  # another may start at the same address
                ends.append((state.address, None))
            else:
                position = Position(*files[state.file], state.line, state.column)
                rows.append((state.address, Location(position) if state.line else None))
    return ends + rows


def _programs(dwarf: Any) -> Iterator[tuple[Any, bytes]]:
    """Each line program, with the directory in which its compiler ran."""
    if dwarf.debug_info_sec is None:
        # llvm-mc writes one program and no unit, and pyelftools has no public way to that.
        structs = DWARFStructs(little_endian=True, dwarf_format=32, address_size=8)
        yield dwarf._parse_line_program_at_offset(0, structs), b""
        return
    for unit in dwarf.iter_CUs():
        directory = unit.get_top_DIE().attributes.get("DW_AT_comp_dir")
        if (program := dwarf.line_program_for_CU(unit)) is not None:
            yield program, directory.value if directory else b""


def _files(header: Any, working_directory: bytes) -> dict[int, tuple[str, str]]:
    """Before DWARF 5, files count from 1, and directory 0 is left to the unit."""
    directories = list(header["include_directory"])
    is_old = header["version"] < 5
    if is_old:
        directories.insert(0, working_directory)
    return {
        number: (_text(directories[entry.dir_index]), _text(entry.name))
        for number, entry in enumerate(header["file_entry"], int(is_old))
    }


def _text(name: bytes) -> str:
    return name.decode("utf-8", "replace")
