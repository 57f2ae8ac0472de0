"""Opening what the user named: a folder, a zip or one Python file."""

import hashlib
import os
import re
import stat
import tempfile
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from cage_audit.audit.runner.loading import EVALUATOR
from cage_audit.core.errors import InputError
from cage_audit.core.user_files import AUDITS_LOG, is_clutter

LOG = AUDITS_LOG
_MOST_MEMBERS = 50_000
_ENTRIES = ("submission", "policy")
MAX_MB = 1000


class Source(NamedTuple):
    folder: Path
    entry: str  # the module to import
    is_whole_folder: bool
    package: Path | None = None  # of an installed defender: what in the folder is its own

    def digest(self, imported: Iterable[str]) -> str:
        """Of names and contents. A single file counts with the modules that it imports."""
        files = _files_in(self.folder) if self.is_whole_folder else map(Path, imported)
        digest = hashlib.sha256()
        for name, file in sorted((f.relative_to(self.folder).as_posix(), f) for f in files):
            with file.open("rb") as content:
                digest.update(os.fsencode(name) + hashlib.file_digest(content, "sha256").digest())
        return digest.hexdigest()


def _files_in(folder: Path, above: tuple[Path, ...] = ()) -> Iterator[Path]:
    """Through links too, as weights often lie behind one."""
    above = (*above, folder.resolve())
    for path in folder.iterdir():
        if path.is_file() and not path.name.startswith("."):
            yield path
        elif path.is_dir() and not is_clutter(path):
            leads_back = any(seen.is_relative_to(path.resolve()) for seen in above)
            yield from () if leads_back else _files_in(path, above)


def name_of(path: Path) -> str:
    """`team/submission.zip` is `team-submission`, since every team has one."""
    whole = path.resolve()
    name = whole.name if whole.is_dir() else whole.stem
    return f"{whole.parent.name}-{name}" if name in (*_ENTRIES, EVALUATOR) else name


@contextmanager
def opened(path: Path, max_mb: int = MAX_MB) -> Iterator[Source]:
    whole = path.resolve()
    if whole.is_dir():
        yield _in_folder(whole, path)
    elif not whole.is_file():
        raise InputError(
            f"{path} does not exist. Name a submission's folder or zip, or a .py file."
        )
    elif whole.name == "submission.py":
        yield _in_folder(whole.parent, path)
    elif whole.suffix == ".py":
        yield _one_file(whole)
    else:
        with tempfile.TemporaryDirectory() as folder:
            _unzip(path, Path(folder), max_mb)
            yield _in_folder(Path(folder).resolve(), path)


def _one_file(file: Path) -> Source:
    """One with relative imports is loaded as part of its package."""
    dots = re.findall(rb"^[ \t]*from[ \t]+(\.+)", file.read_bytes(), re.MULTILINE)
    depth = min(max(map(len, dots), default=0), len(file.parents) - 1)
    while depth and (file.parents[depth] / "__init__.py").is_file():
        depth += 1
    names = file.relative_to(file.parents[depth]).with_suffix("").parts
    if depth and any("." in name for name in names):
        raise InputError(
            f"{file} has relative imports, so no name in {'/'.join(names)} may have a dot."
        )
    return Source(file.parents[depth], ".".join(names), is_whole_folder=False)


def installed(module: Path) -> Source:
    """A defender that a package adds by entry point."""
    top = module.parent if module.name == "__init__.py" else module
    names = [top.stem]
    while (top.parent / "__init__.py").is_file():
        top = top.parent
        names.insert(0, top.name)
    return Source(top.parent, ".".join(names), is_whole_folder=False, package=top)


def _in_folder(folder: Path, named: Path) -> Source:
    inner = [path for path in folder.iterdir() if path.is_dir() and not is_clutter(path)]
    for entry in _ENTRIES:
        if (folder / f"{entry}.py").is_file():
            return Source(folder, entry, is_whole_folder=True)
    if (folder / "submission/submission.py").is_file():  # as the challenge's evaluator reads a zip
        return Source(folder, "submission.submission", is_whole_folder=True)
    if (folder / f"{EVALUATOR}.py").is_file():
        return Source(folder, EVALUATOR, is_whole_folder=True)
    if len(inner) == 1:  # zipped with its folder
        return _in_folder(inner[0], named)
    raise InputError(
        f"{named} holds no submission.py, policy.py or evaluation.py. Name the folder that does."
    )


def _unzip(path: Path, folder: Path, max_mb: int) -> None:
    try:
        with zipfile.ZipFile(path) as archive:
            members = archive.infolist()
            _check_members(path, members, max_mb)
            for member in members:  # Windows tools write backslashes
                member.filename = member.filename.replace("\\", "/")
            archive.extractall(folder, members)  # which reads no more than each member declares
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError) as error:
        raise InputError(
            f"{path} cannot be read as a zip ({error}). Zip it again with no password, or name a "
            "folder or a .py file."
        ) from None


def _check_members(path: Path, members: list[zipfile.ZipInfo], max_mb: int) -> None:
    for member in members:
        parts = re.split(r"[/\\]", member.filename)
        if ".." in parts or re.fullmatch(r"|[A-Za-z]:.*", parts[0]):
            raise InputError(
                f"{path} holds {member.filename!r}, which leaves its folder. Zip the files again "
                "from within the submission's folder."
            )
        if stat.S_ISLNK(member.external_attr >> 16):
            raise InputError(f"{path} holds the link {member.filename!r}. Zip the file itself.")
    if len(members) > _MOST_MEMBERS:
        raise InputError(
            f"{path} holds over {_MOST_MEMBERS:,} files. Unpack it, and name the folder."
        )
    if (size := sum(member.file_size for member in members) / 1e6) > max_mb:
        raise InputError(
            f"{path} unpacks to {size:,.1f} MB, past the limit of {max_mb:,} MB. If you trust it, "
            "raise --max-mb."
        )
