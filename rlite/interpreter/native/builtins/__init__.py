"""The builtins that machine code knows. Each module loads on first use, by `builtins.txt`."""
