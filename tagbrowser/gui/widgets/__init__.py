"""The theme, and small reusable widgets and drawing helpers."""
