"""Clang offload bundles."""

import struct


def make_bundle(entries):
    at = 32 + sum(24 + len(id) for id in entries)
    header = b"__CLANG_OFFLOAD_BUNDLE__" + struct.pack("<Q", len(entries))
    for id, data in entries.items():
        header += struct.pack("<QQQ", at, len(data), len(id)) + id.encode()
        at += len(data)
    return header + b"".join(entries.values())
