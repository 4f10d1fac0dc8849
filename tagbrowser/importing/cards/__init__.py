"""Importing a memory card: what is on it, where each item goes, and copying it there."""
