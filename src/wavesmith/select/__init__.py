"""Choose machine instructions, and make their operands legal."""
