"""The packages that hold the binary with its manual: the archive, and on Linux the .deb."""

import re
import shutil
from pathlib import Path

from common import AUTHOR, DIST, ROOT, VERSION, System, copy, output, write, zip_up

MANUAL = ["README.md", "CHANGELOG.md", "LICENSE", "docs", "manifests"]
#: Where Debian's shells look for completions.
COMPLETIONS = {
    "bash": "bash-completion/completions/pillion",
    "zsh": "zsh/vendor-completions/_pillion",
    "fish": "fish/vendor_completions.d/pillion.fish",
}


def copy_manual(folder: Path, licences: str) -> None:
    for name in MANUAL:
        copy(ROOT / name, folder / name)
    write(folder / "THIRD-PARTY.txt", licences)


def archive(scratch: Path, binary: Path, system: System, licences: str) -> None:
    folder = scratch / system.stem
    copy(binary, folder / system.binary)
    copy_manual(folder, licences)
    for shell, place in {**COMPLETIONS, "powershell": "pillion.ps1"}.items():
        write(folder / "completions" / Path(place).name, output(binary, "completions", shell))
    if system.os == "win32":
        # winget runs the binary where it lies in the archive. A folder with the version would break the clients' entries.
        zip_up(folder, system.archive)
    else:
        shutil.make_archive(str(DIST / system.stem), "gztar", scratch, system.stem)


def newest_glibc(binary: Path) -> int:
    """The minor version of the newest C library whose symbols it asks for."""
    return max(map(int, re.findall(rb"GLIBC_2\.(\d+)", binary.read_bytes())))


def deb(scratch: Path, binary: Path, licences: str) -> None:
    tree = scratch / "deb"
    copy(binary, tree / "usr/bin/pillion")
    copy_manual(tree / "usr/share/doc/pillion", licences)
    copy(ROOT / "LICENSE", tree / "usr/share/doc/pillion/copyright")
    for shell, place in COMPLETIONS.items():
        write(tree / "usr/share" / place, output(binary, "completions", shell))
    fields = {
        "Package": "pillion",
        "Version": VERSION,
        "Architecture": output("dpkg", "--print-architecture").strip(),
        "Maintainer": AUTHOR,
        "Installed-Size": sum(it.stat().st_size for it in tree.rglob("*")) // 1024,
        "Depends": f"libc6 (>= 2.{newest_glibc(binary)})",
        "Suggests": "chromium | google-chrome-stable | brave-browser, firefox-esr, xvfb",
        "Section": "web",
        "Priority": "optional",
        "Description": "lets an AI agent work in your own browser while you stay in charge\n"
        " An MCP server and a browser extension. Each user runs `pillion install` once.",
    }
    write(tree / "DEBIAN/control", "".join(f"{key}: {value}\n" for key, value in fields.items()))
    output("dpkg-deb", "--root-owner-group", "-Zxz", "--build", tree, DIST)
