"""HSA code objects: their layout, descriptors and metadata, written and read."""
