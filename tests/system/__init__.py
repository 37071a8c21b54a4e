"""Tests of the source tree, of the built files, and of whole programs."""
