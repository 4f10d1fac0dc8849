"""The power-cut check: record what tagbrowser writes, and replay it onto a disk that loses what was not flushed."""
