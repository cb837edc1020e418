#!/bin/sh
# The container's entry point. It checks only what is local, leaves stdout to the protocol, and becomes pillion.
set -eu

refuse() {
  echo "pillion: $*" >&2
  exit 1
}

for folder in "$HOME" "${PILLION_HOME:-$HOME/.pillion}"; do
  { mkdir -p "$folder" 2>/dev/null && [ -w "$folder" ]; } ||
    refuse "User $(id -u) cannot write to $folder. Give it to that user, or mount a named volume there."
done

case "${PILLION_BROWSER:-}" in
  firefox) command -v firefox-esr >/dev/null || refuse "This image has no Firefox. Build it with --build-arg BROWSER=firefox." ;;
  chromium)
    command -v chromium >/dev/null || refuse "This image has no Chromium. Build it with --build-arg BROWSER=chromium."
    [ "$(id -u)" = 0 ] || unshare --user true 2>/dev/null ||
      refuse "Chromium's sandbox needs user namespaces. Run with a seccomp profile that allows them, or use the Firefox image."
    ;;
esac
command -v Xvfb >/dev/null || refuse "This image has no Xvfb. Build it again."

exec pillion "$@"
