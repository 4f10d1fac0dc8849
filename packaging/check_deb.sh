#!/usr/bin/env bash
# Installs the .deb in a fresh Debian root that has no Python, uses it there on generated files, and removes it.
# Usage, as root: uv run packaging/check_deb.sh dist/tagbrowser_*.deb [MODEL_SOURCE [TEXT_MODELS]]
# MODEL_SOURCE is a folder with the publisher's files; without it they are downloaded. TEXT_MODELS is a folder with the
# models that read text; without it no text is read. SUITE picks the Debian release.
# Needs debootstrap, xvfb, xauth and xdotool. The display is served from outside the root, so that its libraries cannot
# hide a gap in Depends.
set -euo pipefail
if [[ ${1:-} != --on-display ]]; then
    exec xvfb-run --auto-servernum --server-num=70 --server-args="-screen 0 1500x940x24" \
        unshare --mount "$0" --on-display "$@"
fi
deb=$2 model_source=${3:-} text_models=${4:-} here=$(dirname "$0")
root=$(mktemp -d)
mounts=()
window_process=
clean_up() {
    [[ -z $window_process ]] || kill "$window_process" || true
    for mounted in "${mounts[@]}"; do umount --lazy "$mounted"; done
    rm -rf --one-file-system "$root"
}
trap clean_up EXIT
trap 'echo "FAILED at line $LINENO: $BASH_COMMAND" >&2' ERR

lend() { mkdir -p "$root$2" && mount --bind -o ro "$1" "$root$2" && mounts+=("$root$2"); }
as_root() { DEBIAN_FRONTEND=noninteractive LC_ALL=C chroot "$root" "$@" >/dev/null; }
as_user=(chroot --userspec=1000:1000 "$root" env -i PATH=/usr/bin HOME=/home/user LANG=C.UTF-8 DISPLAY="$DISPLAY"
    XAUTHORITY=/home/user/.Xauthority)
tagbrowser() { "${as_user[@]}" tagbrowser "$@"; }
wait_for() {
    for _ in {1..300}; do
        "$@" && return
        sleep 2
    done
    return 1
}
says() { tagbrowser "${@:2}" | grep -F -- "$1" >/dev/null; }
has_keyword() { says "$2" list "$1" --json; }
names() { (cd "$1" && find . -type f | sort); }
checksums() { (cd "$root/home/user" && find . -type f -print0 | sort -z | xargs -0 sha256sum); }
focus() { xdotool search --onlyvisible --name "$1" windowfocus --sync 2>/dev/null; }
press() { for key; do xdotool key "$key" && sleep 1; done; }
open_window() {
    "${as_user[@]}" tagbrowser window "$1" &
    window_process=$!
    wait_for focus tagbrowser
}
close_window() {
    focus tagbrowser && press ctrl+q && wait "$window_process" && window_process= &&
        diff /dev/null "$root/home/user/.local/state/tagbrowser/log/tagbrowser.log"
}

test "$(stat -c %s "$deb")" -le 180000000

echo "== A fresh root, with only the package's Depends"
chmod 755 "$root"
debootstrap --variant=minbase "${SUITE:-bookworm}" "$root" >/dev/null
lend /proc /proc
lend /sys /sys
lend /tmp/.X11-unix /tmp/.X11-unix
cp "$deb" "$root/tmp/tagbrowser.deb"
as_root apt-get install --yes --no-install-recommends /tmp/tagbrowser.deb
as_root useradd --create-home --uid 1000 user
as_root sh -c '! ls /usr/bin | grep python'
# shellcheck disable=SC2016
as_root sh -c 'runtime=/opt/tagbrowser/tagbrowser-runtime
    ! LD_LIBRARY_PATH=$runtime find $runtime -type f -name "*.so*" ! -name libqgtk3.so -exec ldd {} + |
        grep "not found" >&2'
runtime=$root/opt/tagbrowser/tagbrowser-runtime
diff <(names "$here/../docs") <(names "$runtime/tagbrowser/resources/manual/docs")
diff <(names "$here/../resources") <(names "$runtime/tagbrowser/resources" | grep -v "^./manual/")
test ! -e "$runtime/pandas" -a ! -e "$runtime/licences/pandas"

photos="/home/user/Été 写真"
python "$here/sample_photos.py" "$root$photos"
python "$here/sample_card.py" "$root/home/user"
cp "$XAUTHORITY" "$root/home/user/.Xauthority"
as_root chown -R user: /home/user

echo "== The model"
if [[ -n $model_source ]]; then
    lend "$model_source" /mnt/model
    tagbrowser model install --from /mnt/model
else
    tagbrowser model install
fi

echo "== The window indexes a folder, takes a typed keyword, accepts a suggestion and saves"
search() { press ctrl+f ctrl+a && xdotool type "$1" && press Return && sleep 5 && press Down ctrl+a; }
type_keyword() { search "$1" && press ctrl+k && xdotool type "$2" && press Return && has_keyword "$3" "$2"; }
accept_first() { search "$1" && sleep 5 && press alt+1 && has_keyword "$3" "$2"; }
is_analysed() { [[ $(tagbrowser search "$photos" "a red circle" --limit 14 --json 2>/dev/null | wc -l) == 14 ]]; }
open_window "$photos"
wait_for is_analysed
wait_for type_keyword folder:red "red circle" "$photos/red/0.jpg"
if has_keyword "$photos/new red.heic" "red circle"; then false; fi
wait_for accept_first 'name:"new red"' "red circle" "$photos/new red.heic"
press ctrl+s
wait_for focus "How keywords are saved"
press Return
wait_for grep -qs "red circle" "$root$photos/new red.heic.xmp"
close_window

echo "== A card is imported, and its video is analysed and gets a sidecar"
card=$root/home/user/card/DCIM/100TESTS trip=/home/user/Trip day=/home/user/Trip/2024/2024-01-20
tagbrowser import /home/user/card "$trip"
diff -r "$card" "$root$day"
says '"known"' import /home/user/card "$trip" --dry-run --json
says '"duration": 2.0' list "$day/MVI_0004.MP4" --json
says MVI_0004.MP4 search "$trip" "the colour yellow" --limit 1 --json
tagbrowser add "$day/MVI_0004.MP4" ferry
tagbrowser save "$trip"
grep -q ferry "$root$day/MVI_0004.MP4.xmp"
cmp "$card/MVI_0004.MP4" "$root$day/MVI_0004.MP4"

echo "== Renaming and the trash, and their undo"
files=$(names "$root$day")
tagbrowser rename "$trip" "Oban {n}"
test -e "$root$day/Oban 001.JPG" -a -e "$root$day/Oban 004.MP4.xmp"
tagbrowser undo
test "$(names "$root$day")" = "$files"
tagbrowser set "$day/IMG_0003.JPG" --flag reject
tagbrowser trash "$trip"
test ! -e "$root$day/IMG_0003.JPG"
grep -q IMG_0003.JPG "$root"/home/user/.local/share/Trash/info/*.trashinfo
tagbrowser undo
test "$(names "$root$day")" = "$files"

echo "== A position has a name, and a track gives a position"
says 'Scotland|Oban"' list "$day/IMG_0001.JPG" --json
tagbrowser tracks --add /home/user/walk.gpx
tagbrowser accept "$day/IMG_0002.JPG" position
says '"latitude": 56.435' list "$day/IMG_0002.JPG" --json

echo "== Labels go in and out, and another catalogue takes the work over"
tagbrowser labels import "$trip" /home/user/labels.csv
has_keyword "$day/IMG_0001.JPG" sign
tagbrowser add "$day/IMG_0002.JPG" runner
tagbrowser labels export "$trip" /home/user/labels-mended.csv
grep -qx "IMG_0001.JPG,sign" "$root/home/user/labels-mended.csv"
grep -q "^IMG_0002.JPG,.*runner" "$root/home/user/labels-mended.csv"
tagbrowser --catalog /home/user/other.sqlite import-catalog /home/user/.local/share/tagbrowser/catalog.sqlite
says runner --catalog /home/user/other.sqlite list "$day/IMG_0002.JPG" --json

if [[ -n $text_models ]]; then
    echo "== Text is read"
    lend "$text_models" /mnt/text
    tagbrowser model install text --from /mnt/text
    tagbrowser index "$trip"
    says IMG_0002.JPG search "$trip" text:4021 --json
else
    echo "== SKIPPED: reading text, for want of TEXT_MODELS"
fi

echo "== The window draws the map, notices a new file, and shows the manual"
shows_map() {
    python - <<'PYTHON'
from PIL import ImageColor, ImageGrab
from tagbrowser.gui.map.tiles import DARK, LIGHT

seen = {colour for pixels, colour in ImageGrab.grab().getcolors(1 << 24) if pixels > 50}
raise SystemExit(not any(seen >= {*map(ImageColor.getrgb, (ink.land, ink.water, ink.track))} for ink in (DARK, LIGHT)))
PYTHON
}
open_window "$trip"
sleep 5
if shows_map; then false; fi
press ctrl+m
wait_for shows_map
"${as_user[@]}" cp "$photos/blue/0.jpg" "$day/arrived.jpg"
wait_for says arrived.jpg list "$trip"
press F1
wait_for focus Manual
xdotool key --delay 300 --repeat "$(names "$here/../docs" | grep -c "\.md$")" Down
press Escape
close_window

echo "== The command line"
says "new blue.heic" search "$photos" "blue" --limit 7 --json
tagbrowser self-test | tee "$root/tmp/self-test"
grep -q "^ok *Model  " "$root/tmp/self-test"
grep -q "on xcb" "$root/tmp/self-test"

echo "== Removal leaves the catalogue, the model and the photos as they were"
before=$(checksums)
grep -q catalog.sqlite <<<"$before"
as_root apt-get purge --yes tagbrowser
test ! -e "$root/opt/tagbrowser" -a ! -L "$root/usr/bin/tagbrowser"
test "$(checksums)" = "$before"
echo "The package works."
