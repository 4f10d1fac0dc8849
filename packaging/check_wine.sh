#!/usr/bin/env bash
# Runs the tests with Windows' Python under Wine, builds the installer, installs it and runs its self-test.
# Usage: uv run packaging/check_wine.sh WORK_FOLDER [tests [PYTEST_ARGUMENT...] | installer]
# Needs uv, micromamba, and Debian's wine64, nsis, xvfb and xauth. WORK_FOLDER keeps Python for the next run.
set -euo pipefail
if [[ -z ${ON_DISPLAY:-} ]]; then
    ON_DISPLAY=1 exec xvfb-run --auto-servernum --server-args="-screen 0 1500x940x24" "$0" "$@"
fi
mkdir -p "$1"
work=$(realpath "$1") part=${2:-all}
shift $(($# > 1 ? 2 : 1))
cd "$(dirname "$0")/.."
trap 'echo "FAILED at line $LINENO: $BASH_COMMAND" >&2' ERR

# Wine's own C runtime lacks functions that NumPy calls, so Microsoft's, which comes with Python, goes first.
export WINEPREFIX=$work/prefix WINEDEBUG=-all WINEDLLOVERRIDES="ucrtbase,msvcp140,vcruntime140=n,b;mscoree,mshtml,winedbg.exe="
export WINEPATH="Z:$work/python;Z:$work/python/Library/bin" LC_ALL=C.UTF-8
# Qt's own Windows plugin ends any program under Wine 8. Wine passes this on without its first four letters.
export WINEQT_QPA_PLATFORM=offscreen
packages=$work/python/Lib/site-packages
windows=(--quiet --no-deps --python-platform x86_64-pc-windows-msvc --python-version 3.11 --target "$packages")
# Python cannot start on a file or a closed stream under Wine, only on a pipe.
run() { true | wine "$@" 2>&1 | cat; }
python() { run "$work/python/python.exe" "$@"; }

if [[ ! -e $work/ready ]]; then
    echo "== Windows' Python, with the Windows wheels"
    micromamba create --yes --quiet --prefix "$work/python" --platform win-64 --channel conda-forge python=3.11
    cp "$work/python/LICENSE_PYTHON.txt" "$work/python/LICENSE.txt" # as python.org names it
    # Qt 6.10 and later need Windows' icuuc.dll, which Wine 8 lacks.
    uv export --quiet --no-hashes --no-emit-project --group installer |
        sed -E 's/^(pyside6-essentials|shiboken6)==[0-9.]+/\1==6.9.3/' >"$work/requirements.txt"
    uv pip install "${windows[@]}" --requirements "$work/requirements.txt"
    run wineboot --init
    run winecfg -v win10
    cp --remove-destination "$work/python/ucrtbase.dll" "$WINEPREFIX/drive_c/windows/system32"
    mkdir -p "$packages/PySide6/lib/fonts" # where Qt looks when it has no display
    cp /usr/share/fonts/truetype/dejavu/DejaVuSans.ttf "$packages/PySide6/lib/fonts"
    cp /usr/share/fonts/truetype/dejavu/DejaVuSans.ttf "$WINEPREFIX/drive_c/windows/Fonts/arial.ttf" # for watermarks
    touch "$work/ready"
fi
uv pip install "${windows[@]}" --reinstall .

if [[ $part != installer ]]; then
    echo "== The tests"
    OPENBLAS_NUM_THREADS=1 python -m pytest -p no:cacheprovider -k "not passes_without_a_display" "$@" # it uses that plugin
fi

if [[ $part != tests ]]; then
    echo "== The installer"
    rm -rf build
    python -m PyInstaller --log-level=WARN --workpath build/pyinstaller --distpath build/bundles packaging/tagbrowser.spec
    # This Wine runs no 32-bit program, which an installer normally is.
    mkdir -p "$work/bin"
    printf '#!/bin/sh\nexec %s "-XTarget amd64-unicode" "$@"\n' "$(command -v makensis)" \
        >"$work/bin/makensis"
    chmod +x "$work/bin/makensis"
    mkdir -p dist
    PATH=$work/bin:$PATH PYTHONPATH=packaging command python -c \
        "from installers import product, windows; windows.package(product.WORK / 'bundles')"
    mv dist/*-windows-setup.exe "$work/setup.exe"

    unset WINEPATH
    run "$work/setup.exe" /S
    data=$WINEPREFIX/drive_c/users/$(id -un)/AppData/Local
    installed=$data/Programs/tagbrowser
    run "$installed/tagbrowser.exe" folders
    run "$installed/tagbrowser.exe" self-test
    run "$installed/tagbrowser-window.exe" self-test
    run "$installed/uninstall-tagbrowser.exe" /S
    wineserver --wait
    test ! -e "$installed/tagbrowser.exe" -a -e "$data/tagbrowser/catalog.sqlite"
fi
echo "It works under Wine."
