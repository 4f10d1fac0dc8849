"""Finding identical files, edited copies and bursts, and choosing which of each to keep."""
