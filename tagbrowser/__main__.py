"""Chooses the front end, so that the command line never imports Qt."""

import atexit
import gc
import io
import sys

from tagbrowser.cli.arguments import parse
from tagbrowser.media.video.messages import HELPER


def main() -> int:
    if sys.argv[1:] == [HELPER]:
        from tagbrowser.media.video.server import serve

        return serve()
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):  # redirected on Windows, it would have a legacy code page
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    args = parse(sys.argv[1:])
    if args.command == "window":
        from tagbrowser.gui.app.system_check import obstacle

        if message := obstacle():
            print(f"tagbrowser: {message}", file=sys.stderr)
            return 1
        from tagbrowser.gui.app.application import run

        return run(args.folder, args.catalog, args.choose)
    if args.command == "self-test":
        from tagbrowser import self_test

        return self_test.run(args.catalog)
    from tagbrowser.cli.main import run_command
    from tagbrowser.core.threads import leave_cores_free

    leave_cores_free()
    # Collecting among a large library's records, and again at exit, would be a quarter of a short command's time.
    gc.set_threshold(20_000, 20, 100)
    atexit.register(gc.freeze)
    return run_command(args)


if __name__ == "__main__":
    sys.exit(main())
