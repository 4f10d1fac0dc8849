"""Recognising people: which keywords are people, which face each means, and where else that face appears."""
