"""The adversary files that a search writes."""

from pathlib import Path
from typing import Any

import yaml

from cage_audit.core.errors import InputError
from cage_audit.core.files import write_atomically
from cage_audit.games.adversary_files import FORMAT_VERSION

_MARK = "# Found by cage-audit attack"


def write_adversary(path: Path, document: dict[str, Any], about: str = "") -> Path:
    whole = {"version": FORMAT_VERSION} | document
    style = None if any(isinstance(each, dict) for each in whole.values()) else False
    text = yaml.safe_dump(whole, sort_keys=False, default_flow_style=style, width=100)
    write_atomically(path, f"{_MARK}{about}\n{text}")
    return path


def claimed(out: Path) -> Path:
    """The file to write. A search replaces only what an earlier one wrote."""
    if out.is_dir():
        raise InputError(f"{out} is a folder. Give --out a file, such as {out / 'worst.yaml'}.")
    if out.suffix.lower() not in (".yaml", ".yml"):
        out = out.with_name(f"{out.name}.yaml")
    if out.exists() and out.stat().st_size and not out.read_bytes().startswith(_MARK.encode()):
        raise InputError(f"{out} exists, and no search wrote it. Give --out another file.")
    return out
