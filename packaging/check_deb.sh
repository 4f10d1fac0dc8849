#!/usr/bin/env bash
# Installs the .deb in a fresh Debian root that has no Python, keywords photos there in the real window, and removes it.
# Usage, as root: uv run packaging/check_deb.sh dist/tagbrowser_*.deb [MODEL_SOURCE]
# MODEL_SOURCE is a folder with the publisher's files; without it they are downloaded. SUITE picks the Debian release.
# Needs debootstrap, xvfb, xauth and xdotool. The display is served from outside the root, so that its libraries cannot
# hide a gap in Depends.
set -euo pipefail
if [[ ${1:-} != --on-display ]]; then
    exec xvfb-run --auto-servernum --server-num=70 --server-args="-screen 0 1500x940x24" \
        unshare --mount "$0" --on-display "$@"
fi
deb=$2 model_source=${3:-}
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
has_keyword() { tagbrowser list "$1" --json | grep -F "$2" >/dev/null; }
checksums() { (cd "$root/home/user" && find . -type f -print0 | sort -z | xargs -0 sha256sum); }

test "$(stat -c %s "$deb")" -le 130000000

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

photos="/home/user/Été 写真"
python "$(dirname "$0")/sample_photos.py" "$root$photos"
cp "$XAUTHORITY" "$root/home/user/.Xauthority"
as_root chown -R user: /home/user

echo "== The model"
if [[ -n $model_source ]]; then
    lend "$model_source" /mnt
    tagbrowser model install --from /mnt
else
    tagbrowser model install
fi

echo "== The window indexes a folder, takes a typed keyword, accepts a suggestion and saves"
"${as_user[@]}" tagbrowser window "$photos" &
window_process=$!
focus() { xdotool search --onlyvisible --name "$1" windowfocus --sync 2>/dev/null; }
press() { for key; do xdotool key "$key" && sleep 1; done; }
search() { press ctrl+f ctrl+a && xdotool type "$1" && press Return && sleep 5 && press Down ctrl+a; }
type_keyword() { search "$1" && press ctrl+k && xdotool type "$2" && press Return && has_keyword "$3" "$2"; }
accept_first() { search "$1" && sleep 5 && press alt+1 && has_keyword "$3" "$2"; }
is_analysed() { [[ $(tagbrowser search "$photos" "a red circle" --limit 14 --json 2>/dev/null | wc -l) == 14 ]]; }
wait_for focus tagbrowser
wait_for is_analysed
wait_for type_keyword folder:red "red circle" "$photos/red/0.jpg"
if has_keyword "$photos/new red.heic" "red circle"; then false; fi
wait_for accept_first 'name:"new red"' "red circle" "$photos/new red.heic"
press ctrl+s
wait_for focus "How keywords are saved"
press Return
wait_for grep -qs "red circle" "$root$photos/new red.heic.xmp"
focus tagbrowser
press ctrl+q
wait "$window_process"
window_process=
diff /dev/null "$root/home/user/.local/state/tagbrowser/log/tagbrowser.log"

echo "== The command line"
tagbrowser search "$photos" "blue" --limit 7 --json | grep -F "new blue.heic" >/dev/null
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
