"""The text around the body of a small kernel in assembly."""

_BUFFER = "{{.offset: {}, .size: 8, .value_kind: global_buffer, .address_space: global}}"


def kernel_text(target_id, body, directives, buffers, sgprs, args=()):
    """A kernel `k` with its descriptor and metadata. It takes `buffers` pointers, then `args`."""
    listed = ", ".join([*(_BUFFER.format(8 * index) for index in range(buffers)), *args])
    block = "\n".join(f".amdhsa_{name} {value}" for name, value in directives.items())
    return f"""
.amdgcn_target "amdgcn-amd-amdhsa--{target_id}"
.text
.globl k
.p2align 8
.type k,@function
k:
{body}
  s_endpgm
.rodata
.p2align 6
.amdhsa_kernel k
{block}
.end_amdhsa_kernel
.amdgpu_metadata
amdhsa.version: [1, 2]
amdhsa.kernels:
  - .name: k
    .symbol: k.kd
    .kernarg_segment_size: {8 * buffers}
    .kernarg_segment_align: 8
    .group_segment_fixed_size: {directives.get("group_segment_fixed_size", 0)}
    .private_segment_fixed_size: {directives.get("private_segment_fixed_size", 0)}
    .wavefront_size: {32 if directives.get("wavefront_size32") else 64}
    .sgpr_count: {sgprs}
    .vgpr_count: {directives["next_free_vgpr"]}
    .max_flat_workgroup_size: 1024
    .args: [{listed}]
.end_amdgpu_metadata
"""
