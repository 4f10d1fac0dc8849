"""Values and plain functions that every layer shares."""
