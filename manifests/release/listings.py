"""The files that point at a release's downloads: the installers, and the entries for Homebrew, winget and the MCP registry."""

import json

from common import (
    AUTHOR,
    DIST,
    DOWNLOADS,
    HERE,
    HOMEPAGE,
    NPM_NAME,
    OWNER,
    REGISTRY_NAME,
    SUMMARY,
    SYSTEMS,
    VERSION,
    System,
    write,
    write_json,
)

WINGET_FORMAT = "1.10.0"


def checksum_of(system: System) -> str:
    lines = (line.split() for line in system.checksums.read_text().splitlines())
    return next(checksum for checksum, name in lines if name == system.archive)


def installers() -> None:
    for name in ["install.sh", "install.ps1"]:
        script = (HERE / name).read_text().replace("@VERSION@", VERSION).replace("@DOWNLOADS@", DOWNLOADS)
        write(DIST / name, script)


def mcp_registry() -> None:
    package = {"registryType": "npm", "identifier": NPM_NAME, "version": VERSION, "transport": {"type": "stdio"}}
    server = {
        "$schema": "https://static.modelcontextprotocol.io/schemas/2025-12-11/server.schema.json",
        "name": REGISTRY_NAME,
        "title": "pillion",
        "description": SUMMARY,
        "version": VERSION,
        "repository": {"url": HOMEPAGE, "source": "github"},
        "packages": [package],
    }
    write_json(DIST / "server.json", server)


def homebrew(systems: list[System]) -> None:
    lines = ["class Pillion < Formula", f'  desc "{SUMMARY}"', f'  homepage "{HOMEPAGE}"', '  license "MIT"', ""]
    for os, block in [("darwin", "on_macos"), ("linux", "on_linux")]:
        inside = []
        for system in (it for it in systems if it.os == os):
            inside.append(f"    on_{'arm' if system.cpu == 'arm64' else 'intel'} do")
            inside += [f'      url "{DOWNLOADS}/{system.archive}"', f'      sha256 "{checksum_of(system)}"', "    end"]
        lines += [f"  {block} do", *inside, "  end", ""] if inside else []
    rest = """\
  def install
    bin.install "pillion"
    generate_completions_from_executable(bin/"pillion", "completions")
    doc.install "README.md", "THIRD-PARTY.txt", "docs", "manifests"
  end

  def caveats
    "Run `pillion install` to connect your browser and your MCP client."
  end

  test do
    assert_match version.to_s, shell_output("#{bin}/pillion --version")
  end
end
"""
    write(DIST / "pillion.rb", "\n".join([*lines, rest]))


def winget(system: System) -> None:
    identifier = f"{OWNER}.pillion"
    installer = {
        "Architecture": system.cpu,
        "InstallerUrl": f"{DOWNLOADS}/{system.archive}",
        "InstallerSha256": checksum_of(system).upper(),
    }
    manifests: dict[tuple[str, str], dict[str, object]] = {
        ("version", ""): {"DefaultLocale": "en-US"},
        ("installer", ".installer"): {
            "InstallerType": "zip",
            "NestedInstallerType": "portable",
            "NestedInstallerFiles": [{"RelativeFilePath": system.binary}],
            "Commands": ["pillion"],
            "Installers": [installer],
        },
        ("defaultLocale", ".locale.en-US"): {
            "PackageLocale": "en-US",
            "Publisher": AUTHOR,
            "PackageName": "pillion",
            "PackageUrl": HOMEPAGE,
            "License": "MIT",
            "ShortDescription": SUMMARY,
        },
    }
    for (kind, ending), own in manifests.items():
        fields = {"PackageIdentifier": identifier, "PackageVersion": VERSION, **own}
        fields |= {"ManifestType": kind, "ManifestVersion": WINGET_FORMAT}
        schema = f"# yaml-language-server: $schema=https://aka.ms/winget-manifest.{kind}.{WINGET_FORMAT}.schema.json\n"
        # A value in JSON is one in YAML too.
        lines = (f"{key}: {json.dumps(value)}\n" for key, value in fields.items())
        write(DIST / f"{identifier}{ending}.yaml", schema + "".join(lines))


def write_all() -> None:
    """For each system whose archive has been built."""
    built = [system for system in SYSTEMS if system.checksums.exists()]
    installers()
    mcp_registry()
    if with_brew := [system for system in built if system.os != "win32"]:
        homebrew(with_brew)
    for system in built:
        if system.os == "win32":
            winget(system)


if __name__ == "__main__":
    write_all()
