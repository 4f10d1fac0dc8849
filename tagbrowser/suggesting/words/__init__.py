"""The words that can be suggested, and how they are spelled."""
