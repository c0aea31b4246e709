"""Make up a kernel's arguments from their names.

The results mean nothing, but Triton's own code must give the same. All that matters is that the
accesses stay inside the buffers, and that the lanes of one program write different elements.
"""

import re

import numpy as np
import triton.language as tl
from triton.tools.tensor_descriptor import TensorDescriptor

from bench.triton_problems import to_bfloat
from wavesmith.triton import Tensor

DTYPES = {"fp32": tl.float32, "fp16": tl.float16, "bf16": tl.bfloat16}
_ELEMENTS = 1 << 19
_STRIDES = (1, 112, 64 * 112, 128 * 112)  # of one tensor's axes, the last first
_COLUMNS = 100  # not a multiple of any block, so that masks matter
_TILE = 32

# The first pattern that matches a whole name gives its value.
_CONSTANTS = {
    "num_warps": 4,
    "num_stages|GROUP_SIZE_M|dilation|rows_per_.*|channels_per_group|bs|cos_bs": 2,
    "batch_size|num_heads|K_dim|TMAX|mrope_section_.": 2,
    "casting_mode|LOSS_TYPE|MODE|SEQ_DIM|X_col_stride": 1,
    "w_is_None|log_target|BACKWARD_PASS|CAST_FP32": False,
    "(HAS|HAVE|RETURN|COMPUTE|USE|APPLY|STORE|has)_.*|elementwise_affine": True,
    "CLAMP|PPO|SCORE_CENTER": True,
    "HC|E|E_POW2|K_POW2|MAX_BLOCKS|n_blocks|n_tiles|(pad_)?(n_)?[qk]_?h(eads)?|L|n_head": 4,
    "kernel_size|n_rows|n_tokens|sl|n_non_ignore|dim1|T|TK|vocab_start": 3,
    "ignore_index": -100,
    "BLOCK_SIZE|BLOCK_D": 128,
    "BLOCK.*|TOKENS_PER_.*|(pad_)?(hd|rd|tail)|head_dim_half": _TILE,
    "n_cols|hidden_size|ffn_size|D": _COLUMNS,
    "[CKMNS]|[HI]_dim|seq_len|head_dim|dim|hidden_dim|bucket_M": 48,
    "(?i).*(eps|eps_eff)": 1e-3,
    "(?i)(.*_)?(scale|multiplier|mult|temperature|beta_?|smoothing|softcap|offset|sign)": 0.75,
    "EPS_.*|SAPO_.*|DELTA|LOG_(LOW|HIGH)|mask_val|alpha_eff|weight_sum|sum_.*_weight": 0.25,
}
_INDICES = "(?i).*(idx|indices|ids|label|start|expert|freq|offs|offset|l_sum|rev|_tokens)(_ptr)?"
_SINGLES = "(?i).*(rstd|mean|lse|log_?ps?|loss|sum|max|sigma|alpha|invr|coef|others|^ce).*"
# Where a name means something else than elsewhere.
_EXCEPTIONS = {
    "cross_entropy": {"reduction": "mean", "Y_ptr": np.int64},
    "dyt": {"Beta": None},
    "fused_ce_tvd": {"target_ptr": np.int64},
    "fused_moe_kernels": {"K": 4},
    "grpo_loss": {"COMPLETION_MASK": np.int32, "MASK": np.int32},
    "kl_div": {"reduction": 0},
    "tvd": {"reduction": 0},
    "vocab_parallel_cross_entropy": {"Y_ptr": np.int64},
}


def make_arguments(module: str, names: list[str], dtype: str, seed: int) -> dict[str, object]:
    rng = np.random.default_rng(seed)
    exceptions = _EXCEPTIONS.get(module, {})
    arguments = {}
    for name in names:
        constants = [value for pattern, value in _CONSTANTS.items() if re.fullmatch(pattern, name)]
        if name in exceptions:
            value = exceptions[name]
            if value is None or isinstance(value, type):
                value = _indices(rng, value) if value else _floats(rng, dtype)
        elif constants:
            value = constants[0]
        elif "stride" in name.lower():
            value = _stride(name, names)
        elif name.endswith("dtype"):
            value = DTYPES[dtype]
        elif name.startswith("desc_"):
            value = _descriptor(_floats(rng, dtype), name)
        elif re.fullmatch(_INDICES, name):
            value = _indices(rng, np.int32)
        else:
            value = _floats(rng, "fp32" if re.fullmatch(_SINGLES, name) else dtype)
        arguments[name] = value
    return arguments


def _tensor_of(stride: str) -> str:
    """`q_head_stride`, `stride_w_E` and `stride_xn` all name a tensor and then an axis."""
    if stride.endswith("_stride"):
        return stride.rsplit("_", 2)[0]
    return stride.rpartition("_")[0] if stride.count("_") > 1 else stride[:-1]


def _stride(name: str, names: list[str]) -> int:
    axes = [each for each in names if "stride" in each and _tensor_of(each) == _tensor_of(name)]
    if len(axes) < 2 or len(axes) > len(_STRIDES) or name.endswith(("row_stride", "col_stride")):
        return _STRIDES[1]
    return _STRIDES[axes[::-1].index(name)]


def _floats(rng, dtype: str) -> Tensor:
    values = rng.uniform(0.1, 1.0, _ELEMENTS)  # positive, as some are logarithms' arguments
    if dtype == "bf16":
        return Tensor(to_bfloat(values), tl.bfloat16)
    return Tensor(values.astype(np.float32 if dtype == "fp32" else np.float16))


def _indices(rng, dtype) -> Tensor:
    """Small, and rising at the start, where some kernels read the bounds of ranges."""
    values = rng.integers(0, 4, _ELEMENTS).astype(dtype)
    values[:4] = range(4)
    return Tensor(values)


def _descriptor(tensor: Tensor, name: str) -> TensorDescriptor:
    """Weights are matrices, and the rest are batches of them."""
    rank = 2 if name.startswith("desc_W") else 3
    shape, block = [2, 48, 48][-rank:], [1, _TILE, _TILE][-rank:]
    return TensorDescriptor(tensor, shape, [48 * 48, 48, 1][-rank:], block)
