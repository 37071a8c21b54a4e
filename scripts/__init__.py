"""Scripts for the build, and what the tests and the benchmark share."""
