import argparse
import shutil
import sys
import tempfile
import textwrap
import time
from pathlib import Path

from benchmarks import other_programs
from benchmarks.other_programs import exiftool, stories
from benchmarks.other_programs.darktable import Darktable
from benchmarks.other_programs.desktop import Desktop
from benchmarks.other_programs.digikam import DigiKam
from benchmarks.other_programs.here import Here
from benchmarks.other_programs.rounds import Findings, Program, Rounds
from tagbrowser.library import Library

PROGRAMS = {"digikam": DigiKam, "darktable": Darktable}
TOOLS = ("exiftool", "Xvfb", "openbox", "xdotool", "dbus-daemon", "dbus-send")
# One on each side of UTC, and neither is a photo's. The second takes the photos with one of these in their names.
ZONES = {"America/New_York": [""], "Asia/Kolkata": ["time", "zone", "year", "keywords", "camera"]}


def arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        "benchmarks.other_programs",
        description=other_programs.__doc__,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("--program", choices=PROGRAMS, action="append", help="default: both")
    parser.add_argument("--zone", action="append", help=f"the computer's; default: {' and '.join(ZONES)}")
    parser.add_argument("--only", metavar="TEXT", action="append", help="the photos with this in their names")
    parser.add_argument("--cameras", type=Path, metavar="FOLDER", help="also save a keyword to copies of these JPEGs")
    parser.add_argument("--setting", metavar="NAME=VALUE", action="append", default=[], help="change the program's")
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help="keep the files of each step in this new folder")
    parser.add_argument("--user", default="nobody", help="who runs the programs if you are root; default: nobody")
    return parser.parse_args()


def play(kind: type[Program], zone: str, folder: Path, args: argparse.Namespace) -> tuple[int, Findings]:
    pictures = sorted(path for path in args.cameras.iterdir() if path.suffix.lower() == ".jpg") if args.cameras else []
    texts = args.only or ([""] if args.zone else ZONES[zone])
    chosen = [story for story in stories.stories(kind.can_edit, pictures) if any(text in story.name for text in texts)]
    exiftool.make(photos := folder / "photos", chosen)
    settings = {**kind.settings, **dict(setting.split("=", 1) for setting in args.setting)}
    with Desktop(folder, zone, args.user) as desktop, Library(folder / "catalog.sqlite") as library:
        here = Here(library, sorted({(photos / story.file(False)).parent for story in chosen}))
        steps = args.keep and folder / "steps"
        return len(chosen), Rounds(kind(desktop, photos, settings), here, photos, chosen, steps).play()


def report(findings: Findings, is_own: bool) -> int:
    listed = {difference: photos for difference, photos in findings.differences.items() if difference.is_own == is_own}
    if listed:
        print("The program's own, since the control has them too:" if is_own else "DIFFERENCES:")
    for item, photos in sorted(listed.items(), key=lambda pair: (pair[0].field, pair[0].witness)):
        names = [f"{name} [{when}]" for name, when in photos.items()]
        found, expected = (textwrap.shorten(text, 250) for text in (item.found, item.expected))
        more = f"; and {len(names) - 6} more" * (len(names) > 6)
        print(f"  {item.field} in {item.witness}: “{found}”, not “{expected}”")
        print(f"      {'; '.join(names[:6])}{more}")
    return len(listed)


def main() -> int:
    args, total = arguments(), 0
    if missing := [name for name in (*(args.program or PROGRAMS), *TOOLS) if not shutil.which(name)]:
        raise SystemExit(f"Not installed: {', '.join(missing)}.")
    with tempfile.TemporaryDirectory() as scratch:
        Path(scratch).chmod(0o755)
        for name in args.program or PROGRAMS:
            for zone in args.zone or ZONES:
                began = time.monotonic()
                (folder := (args.keep or Path(scratch)).resolve() / f"{name}-{zone.replace('/', '-')}").mkdir(
                    parents=True
                )
                print(f"\n{PROGRAMS[name].name} in {zone}", flush=True)
                count, findings = play(PROGRAMS[name], zone, folder, args)
                ours, own = report(findings, False), report(findings, True)
                print(
                    f"{count} photos and their controls, {findings.compared:,} values: {ours} differences, "
                    f"and {own} of the program's own. {time.monotonic() - began:.0f} s.",
                    flush=True,
                )
                total += ours
    return int(total > 0)


if __name__ == "__main__":
    sys.exit(main())
