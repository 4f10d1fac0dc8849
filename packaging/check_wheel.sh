#!/usr/bin/env bash
# Installs the wheel in a fresh environment outside the checkout, and runs the main job and the self-test there.
# An argument, such as git+file:///path/to/clone, is installed instead. UV names uv if it is not on the PATH.
set -euo pipefail
checkout=$(cd "$(dirname "$0")/.." && pwd)
uv=$(realpath "$(command -v "${UV:-uv}")")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

if (($# == 0)); then
    "$uv" build --quiet --out-dir dist "$checkout" # by way of the source archive, which is thus checked too
    set -- dist/*.whl
fi
"$uv" venv --quiet --python python3 venv
"$uv" pip install --quiet --python venv "$1"

unset PYTHONPATH
export PATH=$work/venv/bin:$PATH TAGBROWSER_CATALOG=$work/catalog.sqlite TAGBROWSER_MODEL=$work/model
python "$checkout/packaging/sample_photos.py" photos
tagbrowser index photos
tagbrowser add photos/red "Flowers|poppy"
tagbrowser add photos/blue sky
tagbrowser suggest "photos/new red.heic" --top 1 | grep "Flowers|poppy"
tagbrowser add "photos/new red.heic" "Flowers|poppy"
test "$(tagbrowser search photos keyword:poppy --json | wc -l)" = 7
tagbrowser save photos
grep -q "Flowers|poppy" "photos/new red.heic.xmp"
tagbrowser self-test
