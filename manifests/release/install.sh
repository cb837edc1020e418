#!/bin/sh
# Installs pillion @VERSION@ on Linux or macOS. In a terminal, it then runs `pillion install` with this script's arguments.
#   PILLION_BIN_DIR       where the binary goes; ~/.local/bin by default
#   PILLION_DOWNLOAD_URL  where the release's files are, if not on GitHub
set -eu

fail() {
  echo "pillion: $*" >&2
  exit 1
}

have() { command -v "$1" >/dev/null 2>&1; }

this_target() {
  case "$(uname -m)" in
    x86_64 | amd64) cpu=x86_64 ;;
    aarch64 | arm64) cpu=aarch64 ;;
    *) fail "There is no binary for $(uname -m). Build pillion with cargo." ;;
  esac
  case "$(uname -s)" in
    Darwin) echo "$cpu-apple-darwin" ;;
    Linux) echo "$cpu-unknown-linux-gnu" ;;
    *) fail "This script is for Linux and macOS. On Windows, use install.ps1." ;;
  esac
}

download() {
  if have curl; then
    curl --fail --silent --show-error --location --output "$scratch/$1" "$from/$1"
  else
    wget --quiet --output-document "$scratch/$1" "$from/$1"
  fi || fail "Could not download $from/$1. Check your connection, and that curl or wget is there. Nothing was installed."
}

checksum_of() { if have sha256sum; then sha256sum; else shasum -a 256; fi <"$1" | cut -d ' ' -f 1; }

# All is in a function, so that a script that was cut short runs nothing.
main() {
  from=${PILLION_DOWNLOAD_URL:-@DOWNLOADS@}
  folder=${PILLION_BIN_DIR:-$HOME/.local/bin}
  target=$(this_target)
  name=pillion-@VERSION@-$target
  scratch=$(mktemp -d)
  trap 'rm -rf "$scratch" "$folder/.pillion.$$"' EXIT

  download "SHA256SUMS-$target"
  download "$name.tar.gz"
  grep -qxF "$(checksum_of "$scratch/$name.tar.gz")  $name.tar.gz" "$scratch/SHA256SUMS-$target" ||
    fail "The download does not match its checksum, so nothing was installed. Try again."
  tar -xzf "$scratch/$name.tar.gz" -C "$scratch" "$name/pillion"

  # A running pillion cannot be written over, but another file can take its name.
  { mkdir -p "$folder" && cp "$scratch/$name/pillion" "$folder/.pillion.$$"; } ||
    fail "Could not write to $folder. Name another folder in PILLION_BIN_DIR."
  "$folder/.pillion.$$" --version >/dev/null ||
    fail "The binary does not run here, so nothing was installed. On Linux it needs glibc. Build pillion with cargo."
  mv -f "$folder/.pillion.$$" "$folder/pillion"
  echo "Installed pillion @VERSION@ as $folder/pillion."
  case ":$PATH:" in
    *":$folder:"*) ;;
    *) echo "Add $folder to your PATH, for commands such as \`pillion doctor\`." ;;
  esac

  # This script itself may be coming in on stdin.
  if [ -t 1 ] && (: </dev/tty) 2>/dev/null; then
    "$folder/pillion" install "$@" </dev/tty
  else
    echo "Now run: \"$folder/pillion\" install"
  fi
}

main "$@"
