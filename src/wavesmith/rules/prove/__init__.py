"""Proofs, with z3, that the result of a rule refines what it matches."""
