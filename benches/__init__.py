"""Benchmarks. Run those in packages from the repository's root, with `python -m`."""
