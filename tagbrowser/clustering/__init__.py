"""Clustering and estimation methods. They take arrays and return arrays, one method a file."""
