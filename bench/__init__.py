"""Compares Tessera with llvmpipe on the same cores."""
