import sys
from pathlib import Path

# As when packaging/build.py runs. The folder cannot be imported by its own name, which a library has.
sys.path.append(str(Path(__file__).parents[2] / "packaging"))
