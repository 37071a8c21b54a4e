"""The tests that are written in Python."""
