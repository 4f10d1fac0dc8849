"""Every field that tagbrowser edits, through the real digiKam 7.9 and darktable 4.2 and back.

    python -m benchmarks.other_programs

A photo has every field, and one of them is set, changed or cleared, here or there, in each of two rounds. It is saved
to a sidecar, and a second such photo is saved inside. In a round tagbrowser edits and saves; the program reads; it puts
a keyword on every photo, so that it writes them all; and it makes its own edits. A third round has no edits. The
photos are from Sydney and the computer is in New York, and then, for times and keywords, in Kolkata.

After each step the values are compared with what they should be: in the program's database, in the photo's EXIF as
exiftool reads it, and in tagbrowser after a refresh. At the end so is every other tag in the photo. Each photo has a
control that tagbrowser never sees, on which exiftool makes the edits “here”. A difference that the control has too is
the program's own, and is listed apart; but it is ours if tagbrowser takes it for an edit. Exits with 1 if any is ours.
Beside a photo stands the step that first showed it: the round, and a to d for saved, read, written and edited.
With `--cameras`, real JPEGs also get a keyword in each round, and must keep all else. Their controls are not edited.

digiKam    The keyword goes on by its shortcut. Edits are made in its database while it is closed, and written
           by its Item › Write Metadata to File, rights and place names as templates. It cannot clear a time.
darktable  Imports and edits go through Lua. Its question about updated XMP files is answered by clicks. It has no
           pick, place names or faces, and cannot clear a time.
Neither takes a zone or a year alone.

Needs Linux, both programs, exiftool, Xvfb, openbox, xdotool and D-Bus. Each run has its own display and home folder.
digiKam does not start as root, so root runs both programs as `--user`.
"""
