"""Tadpole's benchmarks. `python3 -m benchmarks --help` lists them."""
