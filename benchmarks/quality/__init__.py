"""How good suggestions, search and estimates are. `python -m benchmarks.quality --help` says how to measure."""
