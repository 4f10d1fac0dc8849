"""Keyword a photo library offline, in your own words. The Python API is `tagbrowser.library.Library`."""
