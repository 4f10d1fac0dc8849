"""Decoding videos. FFmpeg runs only in a helper process, so that no file can crash or hang this one."""
