#!/bin/sh
# The image's steps that need root and the network: the browser, Xvfb, tini and the user.
set -eu

case "${1:-}" in
  firefox) browser=firefox-esr ;;
  chromium) browser=chromium ;;
  *)
    echo "BROWSER must be firefox or chromium, not '${1:-}'." >&2
    exit 2
    ;;
esac

apt-get update -qq
DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends \
  "$browser" ca-certificates fonts-liberation fonts-noto-color-emoji tini xvfb
rm -rf /var/lib/apt/lists/*

groupadd --gid 10001 pillion
useradd --uid 10001 --gid 10001 --create-home --shell /usr/sbin/nologin pillion
# A new volume takes the owner of the folder that it covers.
install -d -o 10001 -g 10001 -m 700 /home/pillion/.pillion
# Only root may make this folder for Xvfb.
install -d -m 1777 /tmp/.X11-unix
