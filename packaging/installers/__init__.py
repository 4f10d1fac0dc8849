"""The steps of packaging/build.py and of the PyInstaller spec."""
