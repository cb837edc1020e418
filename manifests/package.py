"""Packs the release binary into target/dist: an archive and, on Linux, a .deb and the extension for the stores."""

import hashlib
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
DIST = ROOT / "target/dist"
BINARY = ROOT / "target/release" / ("pillion.exe" if sys.platform == "win32" else "pillion")
MANUAL = ["README.md", "CHANGELOG.md", "LICENSE", "docs", "manifests"]
#: Where Debian's shells look for completions.
COMPLETIONS = {
    "bash": "bash-completion/completions/pillion",
    "zsh": "zsh/vendor-completions/_pillion",
    "fish": "fish/vendor_completions.d/pillion.fish",
}


def output(*command: str | Path, cwd: Path = ROOT, env: dict[str, str] | None = None) -> str:
    return subprocess.run(command, cwd=cwd, env=env, check=True, stdout=subprocess.PIPE, encoding="utf-8").stdout


def write(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text.encode())


def copy(source: Path, target: Path) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    if source.is_dir():
        shutil.copytree(source, target, ignore=shutil.ignore_patterns("package.py", "docker", "__pycache__"))
    else:
        shutil.copy(source, target)


def notices(package: str, target: str) -> str:
    """The licences of the crates that are linked into `package`. Each distinct text stands once."""
    tree = ["cargo", "tree", "--locked", "--edges=normal,no-proc-macro", "--prefix=none", "--format={p}"]
    linked = {tuple(line.split()[:2]) for line in output(*tree, "-p", package, "--target", target).splitlines()}
    metadata = json.loads(output("cargo", "metadata", "--locked", "--format-version=1", "--filter-platform", target))
    users: dict[str, list[str]] = {}
    for crate in metadata["packages"]:
        if crate["source"] and (crate["name"], f"v{crate['version']}") in linked:
            files = sorted(Path(crate["manifest_path"]).parent.iterdir())
            found = [it for it in files if it.is_file() and re.match("(?i)(un)?licen[cs]e|copying|notice", it.name)]
            named = f"Licensed as {crate['license']}. Source: {crate['repository']}"
            for text in [it.read_text("utf-8", "replace").strip() for it in found] or [named]:
                users.setdefault(text, []).append(f"{crate['name']} {crate['version']}")
    return "".join(f"==== {', '.join(names)}\n\n{text}\n\n" for text, names in users.items())


def copy_manual(folder: Path, licences: str) -> None:
    for name in MANUAL:
        copy(ROOT / name, folder / name)
    write(folder / "THIRD-PARTY.txt", licences)


def archive(scratch: Path, name: str, licences: str) -> None:
    folder = scratch / name
    copy(BINARY, folder / BINARY.name)
    copy_manual(folder, licences)
    for shell, place in {**COMPLETIONS, "powershell": "pillion.ps1"}.items():
        write(folder / "completions" / Path(place).name, output(BINARY, "completions", shell))
    shutil.make_archive(str(DIST / name), "zip" if sys.platform == "win32" else "gztar", scratch, name)


def deb(scratch: Path, version: str, licences: str) -> None:
    tree = scratch / "deb"
    copy(BINARY, tree / "usr/bin/pillion")
    copy_manual(tree / "usr/share/doc/pillion", licences)
    copy(ROOT / "LICENSE", tree / "usr/share/doc/pillion/copyright")
    for shell, place in COMPLETIONS.items():
        write(tree / "usr/share" / place, output(BINARY, "completions", shell))
    newest = max(map(int, re.findall(rb"GLIBC_2\.(\d+)", BINARY.read_bytes())))
    fields = {
        "Package": "pillion",
        "Version": version,
        "Architecture": output("dpkg", "--print-architecture").strip(),
        "Maintainer": "The pillion project",
        "Installed-Size": sum(it.stat().st_size for it in tree.rglob("*")) // 1024,
        "Depends": f"libc6 (>= 2.{newest}), libgcc-s1",
        "Suggests": "chromium | google-chrome-stable | brave-browser, firefox-esr, xvfb",
        "Section": "web",
        "Priority": "optional",
        "Description": "lets an AI agent work in your own browser while you stay in charge\n"
        " An MCP server and a browser extension. Each user runs `pillion install` once.",
    }
    write(tree / "DEBIAN/control", "".join(f"{key}: {value}\n" for key, value in fields.items()))
    output("dpkg-deb", "--root-owner-group", "-Zxz", "--build", tree, DIST)


def store_extension(scratch: Path, version: str, licences: str) -> None:
    home = scratch / "home"
    env = {"HOME": str(home), "PILLION_HOME": str(home / "pillion")}
    folder = Path(json.loads(output(BINARY, "install", "--json", "--browser=chromium", env=env))["extension_dir"])
    manifest = json.loads((folder / "manifest.json").read_text())
    # A store refuses a key, and gives the extension an id of its own.
    del manifest["key"]
    write(folder / "manifest.json", json.dumps(manifest, indent=2))
    write(folder / "THIRD-PARTY.txt", licences)
    copy(ROOT / "LICENSE", folder / "LICENSE")
    with zipfile.ZipFile(DIST / f"pillion-extension-{version}.zip", "w", zipfile.ZIP_DEFLATED) as packed:
        for file in sorted(it for it in folder.rglob("*") if it.is_file()):
            packed.write(file, file.relative_to(folder))
    _, heading, reasons = (ROOT / "docs/install.md").read_text().partition("# The extension's permissions")
    write(DIST / f"pillion-extension-{version}-permissions.md", heading + reasons)


def main() -> None:
    os.umask(0o022)
    version, target = output(BINARY, "--version").split()[1], output("rustc", "--print", "host-tuple").strip()
    of_extension = notices("pillion-extension", "wasm32-unknown-unknown")
    licences = notices("pillion", target) + of_extension
    shutil.rmtree(DIST, ignore_errors=True)
    DIST.mkdir()
    with tempfile.TemporaryDirectory() as folder:
        archive(Path(folder), f"pillion-{version}-{target}", licences)
        if sys.platform == "linux":
            store_extension(Path(folder), version, of_extension)
            if shutil.which("dpkg-deb"):
                deb(Path(folder), version, licences)
            else:
                print("There is no dpkg-deb here, so no .deb was made.", file=sys.stderr)
    files = sorted(DIST.iterdir())
    sums = "".join(f"{hashlib.sha256(file.read_bytes()).hexdigest()}  {file.name}\n" for file in files)
    write(DIST / f"SHA256SUMS-{target}", sums)
    print(*(file.relative_to(ROOT) for file in files), sep="\n")


if __name__ == "__main__":
    main()
