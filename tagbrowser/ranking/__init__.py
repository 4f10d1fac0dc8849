"""Keyword ranking methods. They take arrays and return arrays, one method a file."""
