"""What all packages share: the release's names, the systems that it is built for, and writing files."""

import json
import os
import re
import shutil
import subprocess
import zipfile
from dataclasses import dataclass
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent.parent
DIST = ROOT / "target/dist"
VERSION = re.findall(r'^version = "(.*)"', (ROOT / "Cargo.toml").read_text(), re.MULTILINE)[0]
#: GitHub's workflows set this. Anywhere else, the addresses in the packages lead nowhere.
REPOSITORY = os.environ.get("GITHUB_REPOSITORY", "OWNER/pillion")
OWNER = REPOSITORY.split("/")[0]
HOMEPAGE = f"https://github.com/{REPOSITORY}"
DOWNLOADS = f"{HOMEPAGE}/releases/download/v{VERSION}"
NPM_NAME = "pillion-mcp"
REGISTRY_NAME = f"io.github.{OWNER}/pillion"
AUTHOR = "The pillion project"
SUMMARY = "Lets an AI agent work in your own logged-in browser while you stay in charge"


@dataclass(frozen=True)
class System:
    """Its name in Rust, and its names in Node."""

    target: str
    os: str
    cpu: str

    @property
    def binary(self) -> str:
        return "pillion.exe" if self.os == "win32" else "pillion"

    @property
    def stem(self) -> str:
        return f"pillion-{VERSION}-{self.target}"

    @property
    def archive(self) -> str:
        return self.stem + (".zip" if self.os == "win32" else ".tar.gz")

    @property
    def checksums(self) -> Path:
        return DIST / f"SHA256SUMS-{self.target}"


SYSTEMS = [
    System("x86_64-unknown-linux-gnu", "linux", "x64"),
    System("aarch64-unknown-linux-gnu", "linux", "arm64"),
    System("x86_64-apple-darwin", "darwin", "x64"),
    System("aarch64-apple-darwin", "darwin", "arm64"),
    System("x86_64-pc-windows-msvc", "win32", "x64"),
]


def output(*command: str | Path, cwd: Path = ROOT, env: dict[str, str] | None = None) -> str:
    return subprocess.run(command, cwd=cwd, env=env, check=True, stdout=subprocess.PIPE, encoding="utf-8").stdout


def write(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text.encode())


def write_json(path: Path, value: object) -> None:
    write(path, json.dumps(value, indent=2) + "\n")


def copy(source: Path, target: Path) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    if source.is_dir():
        shutil.copytree(source, target, ignore=shutil.ignore_patterns("release", "docker", "__pycache__"))
    else:
        shutil.copy(source, target)


def zip_up(folder: Path, name: str) -> None:
    """Packs the files in the folder, each with its mode. MCPB's unpacker fails at an entry for a folder."""
    with zipfile.ZipFile(DIST / name, "w", zipfile.ZIP_DEFLATED) as packed:
        for file in sorted(folder.rglob("*")):
            if file.is_file():
                packed.write(file, file.relative_to(folder))
