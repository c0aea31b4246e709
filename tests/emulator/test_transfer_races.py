"""A wave may not read what its own wide transfer into LDS has yet to fill."""

import numpy as np
import pytest
from support.timed_kernels import kernel

import wavesmith


def read_during_transfer(opcode, address):
    body = f"""s_mov_b32 m0, 0\ns_nop 0\n{opcode} v1, s[4:5]
        ds_read_b32 v2, v1 offset:{address}\ns_waitcnt 0"""
    code = kernel("gfx950", body, group_segment_fixed_size=2048)
    wavesmith.run(code, "k", 64, 64, [np.zeros(4, np.uint32)])


@pytest.mark.parametrize(
    ("opcode", "last_filled", "unfilled"),
    [
        ("global_load_lds_dword", 252, 256),
        ("global_load_lds_dwordx3", 1016, 1004),
        ("global_load_lds_dwordx4", 1020, 1024),
    ],
)
def test_every_lanes_bytes_count_and_no_others(opcode, last_filled, unfilled):
    read_during_transfer(opcode, unfilled)
    with pytest.raises(wavesmith.ExecutionError, match="has filled it"):
        read_during_transfer(opcode, last_filled)
