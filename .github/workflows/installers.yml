# Builds each system's installer, installs it, and runs its self-test. docs/installing.md lists the signing secrets.
name: Installers

on:
  workflow_dispatch:
  push:
    tags: ["v*"]

permissions:
  contents: read

env:
  UV_LOCKED: "1"
  UV_PYTHON_DOWNLOADS: never

jobs:
  linux:
    runs-on: ubuntu-latest
    container: debian:12 # a bundle needs a C library at least as new as the one it was built on
    timeout-minutes: 40
    steps:
      - uses: actions/checkout@v5
      - name: Install the tools, and the libraries that the bundle links to
        run: |
          apt-get update
          xargs apt-get install --yes --no-install-recommends \
            ca-certificates python3-venv libpython3.11 xvfb xauth < packaging/linux/build-packages.txt
          python3 -m venv .uv && .uv/bin/pip install uv
      - run: .uv/bin/uv run --no-dev --group installer python packaging/build.py
      - name: Install and test
        run: |
          apt-get install --yes --no-install-recommends ./dist/*.deb
          xvfb-run tagbrowser self-test
          tar -xf dist/*.tar.xz -C /tmp
          xvfb-run --auto-servernum /tmp/tagbrowser-*/tagbrowser self-test
      - uses: actions/upload-artifact@v4
        with: { name: linux, path: dist/* }

  windows:
    runs-on: windows-latest
    timeout-minutes: 40
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with: { python-version: "3.11" }
      - name: Install the tools
        run: |
          pip install uv
          choco install nsis --yes --no-progress
          $signtool = Get-Item "${env:ProgramFiles(x86)}\Windows Kits\10\bin\*\x64\signtool.exe" | Select-Object -Last 1
          "${env:ProgramFiles(x86)}\NSIS", $signtool.DirectoryName | Add-Content $env:GITHUB_PATH
      - name: Build, and sign if there is a certificate
        env:
          CERTIFICATE: ${{ secrets.WINDOWS_CERTIFICATE }}
          WINDOWS_CERTIFICATE_PASSWORD: ${{ secrets.WINDOWS_CERTIFICATE_PASSWORD }}
          WINDOWS_TIMESTAMP_URL: ${{ secrets.WINDOWS_TIMESTAMP_URL }}
        run: |
          if ($env:CERTIFICATE) {
            $env:WINDOWS_CERTIFICATE_FILE = "$env:RUNNER_TEMP\certificate.pfx"
            [IO.File]::WriteAllBytes($env:WINDOWS_CERTIFICATE_FILE, [Convert]::FromBase64String($env:CERTIFICATE))
          }
          uv run --no-dev --group installer python packaging/build.py
      - name: Install, test both launchers, and remove
        run: |
          function Run($program, $arguments) {
            $status = (Start-Process $program $arguments -NoNewWindow -Wait -PassThru).ExitCode
            if ($status) { throw "$program ended with status $status" }
          }
          $installed = "$env:LOCALAPPDATA\Programs\tagbrowser"
          Run (Get-Item dist\*.exe).FullName /S
          Run "$installed\tagbrowser.exe" folders
          Run "$installed\tagbrowser.exe" self-test
          Run "$installed\tagbrowser-window.exe" self-test
          Run "$installed\uninstall-tagbrowser.exe" /S
          if (Test-Path "$installed\tagbrowser.exe") { throw "The program is still there" }
          if (-not (Test-Path "$env:LOCALAPPDATA\tagbrowser\catalog.sqlite")) { throw "The catalogue is gone" }
      - uses: actions/upload-artifact@v4
        with: { name: windows, path: dist/* }

  macos:
    runs-on: macos-latest
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with: { python-version: "3.11" }
      - run: pip install uv
      - name: Build, and sign and notarise if there are the means
        env:
          CERTIFICATE: ${{ secrets.MACOS_CERTIFICATE }}
          CERTIFICATE_PASSWORD: ${{ secrets.MACOS_CERTIFICATE_PASSWORD }}
          MACOS_SIGNING_IDENTITY: ${{ secrets.MACOS_SIGNING_IDENTITY }}
          APPLE_ID: ${{ secrets.APPLE_ID }}
          APPLE_TEAM_ID: ${{ secrets.APPLE_TEAM_ID }}
          APPLE_APP_PASSWORD: ${{ secrets.APPLE_APP_PASSWORD }}
        run: |
          if [ -n "$CERTIFICATE" ]; then
            keychain="$RUNNER_TEMP/signing.keychain-db" password=$(uuidgen)
            security create-keychain -p "$password" "$keychain"
            security set-keychain-settings -t 7200 "$keychain"
            security unlock-keychain -p "$password" "$keychain"
            security list-keychains -d user -s "$keychain"
            base64 --decode <<< "$CERTIFICATE" > "$RUNNER_TEMP/certificate.p12"
            security import "$RUNNER_TEMP/certificate.p12" -k "$keychain" -P "$CERTIFICATE_PASSWORD" -T /usr/bin/codesign
            security set-key-partition-list -S apple-tool:,apple: -k "$password" "$keychain" > /dev/null
          fi
          if [ -n "$APPLE_ID" ]; then
            export MACOS_NOTARY_PROFILE=tagbrowser
            xcrun notarytool store-credentials "$MACOS_NOTARY_PROFILE" \
              --apple-id "$APPLE_ID" --team-id "$APPLE_TEAM_ID" --password "$APPLE_APP_PASSWORD"
          fi
          uv run --no-dev --group installer python packaging/build.py
      - name: Install and test
        run: |
          hdiutil attach dist/*.dmg -mountpoint "$RUNNER_TEMP/volume"
          ditto "$RUNNER_TEMP/volume/tagbrowser.app" /Applications/tagbrowser.app
          codesign --verify --deep --strict /Applications/tagbrowser.app
          /Applications/tagbrowser.app/Contents/MacOS/tagbrowser self-test
      - uses: actions/upload-artifact@v4
        with: { name: macos, path: dist/* }
