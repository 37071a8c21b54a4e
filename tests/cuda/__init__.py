"""Tests of the CUDA device and of its compiler, on a GPU or on the emulator."""
