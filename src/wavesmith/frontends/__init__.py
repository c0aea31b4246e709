"""What stands between other tools and the compiler: clang, bitcode, and the plug-ins' cache key."""
