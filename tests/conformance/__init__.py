"""Runs the part of piglit that applies to the driver, and compares the results with expected.txt."""
