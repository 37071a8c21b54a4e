"""Runs lists of Khronos's conformance suite from an existing build, and compares the results with expected.txt."""
