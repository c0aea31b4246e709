"""Triton kernels that the corpus lacks, from the liger-kernel package."""
