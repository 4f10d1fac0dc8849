"""Reviewing one keyword on many photos."""
