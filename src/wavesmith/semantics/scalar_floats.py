"""RDNA4's floats in scalar registers, which give the vector unit's results (§6.8 and §7.10)."""

from __future__ import annotations

from wavesmith.semantics import bits, conversions, floats
from wavesmith.semantics.definition import Definition, Definitions

_VECTOR = floats.DEFINITIONS | conversions.DEFINITIONS
_ARITHMETIC = "add sub mul min max minimum maximum fmac fmaak fmamk ceil floor trunc rndne".split()
_APPROXIMATE = ("exp", "log", "rcp", "rsq", "sqrt")
_TESTS = "lt eq le gt lg ge o u nge nlg ngt nle neq nlt".split()
_CONVERSIONS = ("f32_i32", "f32_u32", "i32_f32", "u32_f32", "f16_f32", "f32_f16")


def _of_type(f: str) -> Definitions:
    return {
        **{f"s_{name}_{f}": _VECTOR[f"v_{name}_{f}"] for name in _ARITHMETIC},
        **{f"v_s_{name}_{f}": _VECTOR[f"v_{name}_{f}"] for name in _APPROXIMATE},
        **{
            f"s_cmp_{name}_{f}": Definition(
                f"{f} {f} -> scc", _VECTOR[f"v_cmp_{name}_{f}"].function
            )
            for name in _TESTS
        },
    }


DEFINITIONS: Definitions = {
    **_of_type("f16"),
    **_of_type("f32"),
    **{f"s_cvt_{name}": _VECTOR[f"v_cvt_{name}"] for name in _CONVERSIONS},
    "s_cvt_pk_rtz_f16_f32": _VECTOR["v_cvt_pkrtz_f16_f32"],
    "s_cvt_hi_f32_f16": Definition(
        "b32 -> f32", lambda m, x: m.convert(floats.flush_input(m, bits.half(m, x, 1)), 32)
    ),
}
