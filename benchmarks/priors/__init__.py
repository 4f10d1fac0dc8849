"""Fits `resources/priors.json` to keyworded folders. `python -m benchmarks.priors --help` says how."""
