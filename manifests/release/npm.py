"""The npm packages: a launcher, and one with the binary for each system. Installing them runs and downloads nothing."""

import tarfile
from pathlib import Path

from common import (
    DIST,
    HERE,
    HOMEPAGE,
    NPM_NAME,
    REGISTRY_NAME,
    ROOT,
    SUMMARY,
    SYSTEMS,
    VERSION,
    System,
    copy,
    write,
    write_json,
)


def name_for(system: System) -> str:
    return f"{NPM_NAME}-{system.os}-{system.cpu}"


def pack(folder: Path, name: str, fields: dict[str, object]) -> None:
    repository = {"type": "git", "url": f"git+{HOMEPAGE}.git"}
    common = {"name": name, "version": VERSION, "license": "MIT", "homepage": HOMEPAGE, "repository": repository}
    write_json(folder / "package.json", common | fields)
    copy(ROOT / "LICENSE", folder / "LICENSE")
    with tarfile.open(DIST / f"{name}-{VERSION}.tgz", "w:gz") as packed:
        for file in sorted(folder.iterdir()):
            packed.add(file, f"package/{file.name}")


def binary_package(scratch: Path, binary: Path, system: System, licences: str) -> None:
    folder = scratch / "npm-binary"
    copy(binary, folder / system.binary)
    write(folder / "THIRD-PARTY.txt", licences)
    fields: dict[str, object] = {
        "description": f"The binary of {NPM_NAME} for {system.target}",
        "os": [system.os],
        "cpu": [system.cpu],
        "preferUnplugged": True,
    }
    pack(folder, name_for(system), fields | ({"libc": ["glibc"]} if system.os == "linux" else {}))


def launcher_package(scratch: Path) -> None:
    folder = scratch / "npm-launcher"
    copy(HERE / "launcher.cjs", folder / "launcher.cjs")
    readme = f"# pillion\n\n{SUMMARY}.\n\n```sh\nnpx {NPM_NAME} install\n```\n\nThe manual is at {HOMEPAGE}.\n"
    write(folder / "README.md", readme)
    fields: dict[str, object] = {
        "description": SUMMARY,
        "mcpName": REGISTRY_NAME,
        "bin": {"pillion": "launcher.cjs"},
        "engines": {"node": ">=18"},
        "optionalDependencies": {name_for(system): VERSION for system in SYSTEMS},
    }
    pack(folder, NPM_NAME, fields)
