"""The instruction sets: what the targets have, and instructions as bytes and as text.

target, features   a processor's limits, occupancy and errata
table, layout      its opcodes, with the place of each operand in the bits and in the text
encode, decode     instructions to bytes and back
printer, parser    instructions to text and back; `expression` evaluates their operands
validate           the rules for one instruction that only hardware would notice
forms, vopd        the same operation in a shorter encoding, commuted, or paired
facts, fields      what the wait and hazard passes ask; the counters inside s_waitcnt and its kin
constants          inline constants and literals
"""
