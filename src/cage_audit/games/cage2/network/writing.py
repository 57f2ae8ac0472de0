"""The stock networks and images as files, for programs that open them and users who edit them."""

from pathlib import Path

import yaml

from cage_audit.core.files import write_atomically
from cage_audit.games.cage2.network.stock import SCENARIOS
from cage_audit.games.cage2.network.stock_images import IMAGES

_DUMPER = yaml.CSafeDumper if yaml.__with_libyaml__ else yaml.SafeDumper


def write_stock(folder: Path) -> None:
    """Laid out as in CybORG's `Shared/Scenarios`. A file that differs is replaced."""
    files = {name: _file_of(name) for name in IMAGES}
    documents = {
        **{name: describe() for name, describe in SCENARIOS.items()},
        "images/images": {name: {"path": file} for name, file in files.items()},
        **{f"images/{files[name]}": describe() for name, describe in IMAGES.items()},
    }
    for name, document in documents.items():
        path, text = folder / f"{name}.yaml", yaml.dump(document, Dumper=_DUMPER, sort_keys=False)
        if not path.is_file() or path.read_bytes() != text.encode():
            write_atomically(path, text.encode())


def _file_of(image: str) -> str:
    """Such as `linux_user_host_image1`."""
    stem = image.rstrip("12")
    return f"{stem}_image{image.removeprefix(stem)}"
