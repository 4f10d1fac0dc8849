"""A reader for each program's catalogue. Each gives `Contents`, and knows nothing of this library."""
