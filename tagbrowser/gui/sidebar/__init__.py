"""The left side: views, folders and the keyword tree."""
