"""What other programs load: the extension for a store, the MCPB bundle, and the plugin for Claude Code."""

import json
import os
from pathlib import Path

from common import (
    AUTHOR,
    DIST,
    HOMEPAGE,
    NPM_NAME,
    ROOT,
    SUMMARY,
    VERSION,
    System,
    copy,
    output,
    write,
    write_json,
    zip_up,
)

ABOUT: dict[str, object] = {
    "name": "pillion",
    "version": VERSION,
    "description": SUMMARY,
    "author": {"name": AUTHOR},
    "homepage": HOMEPAGE,
    "license": "MIT",
}


def store_extension(scratch: Path, binary: Path, licences: str) -> None:
    """Runs on Linux alone, where `install` keeps within a scratch home."""
    home = scratch / "home"
    env = {"HOME": str(home), "PILLION_HOME": str(home / "pillion"), "PATH": os.defpath}
    folder = Path(json.loads(output(binary, "install", "--json", "--browser=chromium", env=env))["extension_dir"])
    manifest = json.loads((folder / "manifest.json").read_text())
    # A store refuses a key, and gives the extension an id of its own.
    del manifest["key"]
    write_json(folder / "manifest.json", manifest)
    write(folder / "THIRD-PARTY.txt", licences)
    copy(ROOT / "LICENSE", folder / "LICENSE")
    zip_up(folder, f"pillion-extension-{VERSION}.zip")
    _, heading, reasons = (ROOT / "docs/install.md").read_text().partition("# The extension's permissions")
    write(DIST / f"pillion-extension-{VERSION}-permissions.md", heading + reasons)
    copy(ROOT / "docs/privacy.md", DIST / f"pillion-extension-{VERSION}-privacy.md")


def mcpb(scratch: Path, binary: Path, system: System, licences: str) -> None:
    folder, entry = scratch / "mcpb", f"server/{system.binary}"
    copy(binary, folder / entry)
    copy(ROOT / "extension/icons/128.png", folder / "icon.png")
    copy(ROOT / "LICENSE", folder / "LICENSE")
    write(folder / "THIRD-PARTY.txt", licences)
    manifest = {
        "manifest_version": "0.3",
        **ABOUT,
        "icon": "icon.png",
        "server": {"type": "binary", "entry_point": entry, "mcp_config": {"command": f"${{__dirname}}/{entry}"}},
        "tools_generated": True,
        "compatibility": {"platforms": [system.os]},
    }
    write_json(folder / "manifest.json", manifest)
    zip_up(folder, f"{system.stem}.mcpb")


def claude_code_plugin(scratch: Path, binary: Path) -> None:
    """A marketplace that holds this one plugin."""
    folder = scratch / "plugin"
    server = {"command": "npx", "args": ["--yes", f"{NPM_NAME}@{VERSION}"]}
    write_json(folder / "pillion/.claude-plugin/plugin.json", ABOUT | {"mcpServers": {"pillion": server}})
    write(folder / "pillion/skills/pillion/SKILL.md", output(binary, "skill"))
    # Claude Code puts this folder on the PATH of its shell, so the skill's commands work.
    command = folder / "pillion/bin/pillion"
    write(command, f'#!/bin/sh\nexec npx --yes {NPM_NAME}@{VERSION} "$@"\n')
    command.chmod(0o755)
    marketplace = {
        "name": "pillion",
        "description": SUMMARY,
        "owner": {"name": AUTHOR},
        "plugins": [{"name": "pillion", "source": "./pillion", "description": SUMMARY}],
    }
    write_json(folder / ".claude-plugin/marketplace.json", marketplace)
    zip_up(folder, f"pillion-claude-code-plugin-{VERSION}.zip")
