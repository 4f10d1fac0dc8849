"""Changing keywords in the catalogue. Each function is one transaction and one undo step."""
