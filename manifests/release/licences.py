"""The notices that the licences of other people's crates ask for."""

import json
import re
from pathlib import Path

from common import output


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
