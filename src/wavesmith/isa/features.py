"""The features that passes may ask about, and which processors have them.

Whether a processor has an instruction is not a feature: ask its table. The facts are those of
LLVM's AMDGPU.td, under plainer names.
"""

from __future__ import annotations

from typing import Final

_CDNA: Final = "gfx90a gfx942 gfx950"
_CDNA3_UP: Final = "gfx942 gfx950"
_RDNA: Final = "gfx1100 gfx1201"

FEATURES: Final = {
    # Families, for facts that the manuals give family by family.
    "cdna": _CDNA,
    "cdna2": "gfx90a",
    "cdna3": "gfx942",
    "cdna4": "gfx950",
    "cdna3_up": _CDNA3_UP,
    "rdna": _RDNA,
    "rdna3": "gfx1100",
    "rdna4": "gfx1201",
    # Registers.
    "agprs": _CDNA,  # they share one file with the VGPRs, from accum_offset
    "aligned_vgprs": _CDNA,  # vector tuples start at an even register
    "null_register": _RDNA,
    "true16": _RDNA,  # 16-bit operands name register halves
    "true16_syntax": "gfx1100",  # and LLVM writes them v1.l and v1.h
    "wave32": _RDNA,
    # Encodings.
    "sdwa": _CDNA,
    "dpp8": _RDNA,
    "dpp_wave_shifts": _CDNA,  # wave_shl, row_bcast, row_newbcast; RDNA has row_share, row_xmask
    "dpp64": _CDNA,  # 64-bit DPP, with row_newbcast only
    "dpp_scalar_src1": "gfx1201",
    "vop3_dpp": _RDNA,
    "vop3_literal": _RDNA,
    "vopd": _RDNA,  # in wave32 only
    "cmpx_writes_mask": _CDNA,  # v_cmpx has a destination besides EXEC
    # Arithmetic.
    "mfma": _CDNA,
    "wmma": _RDNA,
    "packed_fp32": _CDNA,
    "full_rate_f64": _CDNA,
    "salu_float": "gfx1201",
    "ocp_fp8": "gfx950 gfx1201",  # 8-bit floats are those of the OCP; gfx942's have no -0
    "ieee_mode": f"{_CDNA} gfx1100",  # the IEEE and DX10_CLAMP mode bits exist
    "wide_cycle_counter": "gfx1201",  # SHADER_CYCLES is two registers, not one of 20 bits
    # Launch.
    "packed_tid": f"{_CDNA} {_RDNA}",  # v0 holds the three work-item ids, ten bits each
    "architected_flat_scratch": f"{_CDNA3_UP} {_RDNA}",  # hardware sets up scratch
    "architected_sgprs": "gfx1201",  # workgroup ids arrive in ttmp9 and ttmp7
    "kernarg_preload": _CDNA,
    "tg_split": _CDNA,
    "wgp_mode": _RDNA,
    "xnack": _CDNA,  # supported; Target.xnack has the setting
    "sramecc": _CDNA,  # likewise
    # Memory.
    "gds": "gfx1100",
    "gws": f"{_CDNA} gfx1100",
    "images": "gfx90a gfx1100 gfx1201",
    "lds_dma": _CDNA,
    "atomic_add_keeps_denormals": f"{_CDNA3_UP} {_RDNA}",  # of f32, outside LDS
    "wave_wide_permute": f"{_CDNA} gfx1201",  # else ds_bpermute stays within 32 lanes
    "scalar_stores": _CDNA,
    "scratch_st": f"{_CDNA3_UP} {_RDNA}",  # scratch address = offset alone
    "scratch_svs": f"{_CDNA3_UP} {_RDNA}",  # scratch address = SGPR + VGPR + offset
    "signed_scratch_base": "gfx1201",
    "buffer_soffset_register_only": "gfx1201",  # no inline constant; null stands for 0
    "sc_cache_bits": _CDNA3_UP,  # sc0, sc1 and nt instead of glc and slc
    "scope_cache_bits": "gfx1201",  # th and scope
    # Waiting.
    "vscnt": _RDNA,  # stores have a counter of their own
    "split_counters": "gfx1201",  # s_wait_loadcnt and its kin
    "vmem_writes_in_order": f"{_CDNA} gfx1100",
    "waits_before_system_stores": "gfx1201",
    "split_barriers": "gfx1201",
    "clauses": _RDNA,
    "delay_alu": _RDNA,
    # Hazards and errata.
    "trans_forwarding_hazard": _CDNA3_UP,
    "dst_sel_forwarding_hazard": _CDNA3_UP,
    "trans_use_hazard": "gfx1100",
    "partial_forwarding_hazard": "gfx1100",
    "mask_write_hazard": "gfx1100",
    "sgpr_read_hazard": "gfx1201",
    "cmpx_permlane_hazard": _RDNA,
    "shift64_high_register_bug": "gfx90a",
    "dot_op_sel_bug": f"{_CDNA3_UP} gfx1100",
    "fp8_convert_needs_sdwa": "gfx942",
    "mad64_forwarding_bug": "gfx1100",
    "negative_scratch_offset_bug": _CDNA,
    "scratch_svs_carry_bug": "gfx1100",  # SGPR + VGPR must not carry out of bit 1
    "user_sgpr_init16_bug": "gfx1100",  # in wave32 only
    "trap2_nop_bug": "gfx1100",
    "getpc_zero_extends": "gfx1201",
}
