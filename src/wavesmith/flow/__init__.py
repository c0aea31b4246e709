"""Control flow: its normal form, and its lowering from lanes to a wave."""
