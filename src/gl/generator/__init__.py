"""Generates the GL layer's entry points and tables from Khronos's registry."""
