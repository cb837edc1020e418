"""Packs a release binary for this system into target/dist: `package.py BINARY`."""

import hashlib
import os
import shutil
import sys
import tempfile
from pathlib import Path

import archives
import bundles
import listings
import npm
from common import DIST, ROOT, SYSTEMS, System, output, write
from licences import notices


def this_system() -> System:
    target = output("rustc", "--print", "host-tuple").strip()
    for system in SYSTEMS:
        if system.target == target:
            return system
    sys.exit(f"There are no packages for {target}. Use `cargo install --locked --path host`.")


def pack(scratch: Path, binary: Path, system: System) -> None:
    of_extension = notices("pillion-extension", "wasm32-unknown-unknown")
    licences = notices("pillion", system.target) + of_extension
    archives.archive(scratch, binary, system, licences)
    npm.binary_package(scratch, binary, system, licences)
    bundles.mcpb(scratch, binary, system, licences)
    if system.os == "linux" and shutil.which("dpkg-deb"):
        archives.deb(scratch, binary, licences)
    elif system.os == "linux":
        print("There is no dpkg-deb here, so no .deb was made.", file=sys.stderr)
    sums = (f"{hashlib.sha256(file.read_bytes()).hexdigest()}  {file.name}\n" for file in sorted(DIST.iterdir()))
    write(system.checksums, "".join(sums))

    # These are the same from every system.
    npm.launcher_package(scratch)
    bundles.claude_code_plugin(scratch, binary)
    if system.os == "linux":
        bundles.store_extension(scratch, binary, of_extension)
    listings.write_all()


def main() -> None:
    os.umask(0o022)
    binary, system = Path(sys.argv[1]).resolve(), this_system()
    if system.os == "win32" and b"VCRUNTIME140" in binary.read_bytes():
        sys.exit("The binary needs Visual C++'s runtime, which not every Windows has. Build it with ./dev package.")
    shutil.rmtree(DIST, ignore_errors=True)
    DIST.mkdir(parents=True)
    with tempfile.TemporaryDirectory() as scratch:
        pack(Path(scratch), binary, system)
    print(*(file.relative_to(ROOT) for file in sorted(DIST.iterdir())), sep="\n")


if __name__ == "__main__":
    main()
